//! Where a machine's parameters come from.
//!
//! A context is a tuple with an entry for each of the machine's parameters, in their order.
//!
//! | Entry | The machine's parameter | Parallel |
//! |---|---|---|
//! | `Entity` | `Entity` | yes |
//! | `&T`, `&mut T`, `Option<&T>` | the same: the entity's component | yes |
//! | `Option<&mut T>` | `&mut Option<Mut<'_, T>>` | yes |
//! | `Mut<T>` | `&mut Mut<'_, T>`, which marks `T` as changed only when it is written | yes |
//! | [`Data<D>`], for any query data | `&mut` its item | yes |
//! | `Res<R>` | `&R` | yes |
//! | `ResMut<R>` | `&mut R` | no |
//! | `Commands` | `&mut Commands<'_, '_>` | no |
//! | `ParallelCommands` | `&ParallelCommands<'_, '_>` | yes |
//! | `Query<D, F>` | `&Query<'_, '_, D, F>` | yes |
//! | [`Param<P>`], for any system parameter | `&mut P` | no |

use std::any::type_name;
use std::marker::PhantomData;
use std::ops::{Deref, DerefMut};

use bevy_ecs::archetype::Archetype;
use bevy_ecs::component::{Components, Mutable};
use bevy_ecs::prelude::*;
use bevy_ecs::query::{IterQueryData, QueryData, QueryFilter, QueryItem, WorldQuery};
use bevy_ecs::system::{SystemParam, SystemParamItem};
use fsm_runtime::{Drive, Error};

use crate::call::{Call, Scribe};
use crate::table::{NoRows, Table};

/// Lends the entity's query data `D`, such as `Has<Stunned>` or `Ref<Health>`, as `&mut` its item.
pub struct Data<D>(PhantomData<D>);

/// Lends the system parameter `P`, such as `MessageWriter<Alarm>`, as `&mut P`.
///
/// Events and ticks share one `P`, for which they run in an exclusive system.
pub struct Param<P>(PhantomData<P>);

/// An entry of a context, or a tuple of them.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be lent to a machine",
    note = "wrap other query data in `fsm_bevy::context::Data`, and other system parameters in `fsm_bevy::context::Param`"
)]
pub trait Source: 'static {
    /// What it takes from the entity.
    type Data: IterQueryData + 'static;
    /// The same as columns.
    #[doc(hidden)]
    type Table: Table;
    /// What it takes from the rest of the world.
    type Param: SystemParam + 'static;
    /// Whether that may remember something from run to run, as a `Local` or a `MessageReader` does.
    #[doc(hidden)]
    const MAY_KEEP_STATE: bool = false;

    /// The name of the first thing that it needs and that the entities of `archetype` lack.
    #[doc(hidden)]
    fn missing(_components: &Components, _archetype: &Archetype) -> Option<&'static str> {
        None
    }
}

fn matches<D: WorldQuery>(components: &Components, archetype: &Archetype) -> bool {
    D::get_state(components).is_some_and(|state| D::matches_component_set(&state, &|id| archetype.contains(id)))
}

/// How a [`Source`] makes a parameter of its borrowed items.
///
/// The borrows are type parameters, since an associated type cannot relate five lifetimes under `for<…>`.
#[doc(hidden)]
pub trait Lend<D, P> {
    type Lent;

    fn lend(data: D, param: P) -> Self::Lent;
}

/// A context whose borrowed items `D` and `P` make the parameters of `M`.
#[doc(hidden)]
pub trait Fits<M: crate::MachineComponent, D, P> {
    fn make(call: impl Call<M>, machine: &mut M, data: D, param: P, scribe: &mut Scribe<'_, M>) -> Result<(), Error>;
}

#[diagnostic::do_not_recommend]
impl<C: Lend<D, P>, M: crate::MachineComponent + Drive<C::Lent>, D, P> Fits<M, D, P> for C {
    #[inline(always)]
    fn make(call: impl Call<M>, machine: &mut M, data: D, param: P, scribe: &mut Scribe<'_, M>) -> Result<(), Error> {
        call.make(machine, C::lend(data, param), scribe)
    }
}

macro_rules! context_trait {
    ($(#[$doc:meta])* $name:ident, $($mutability:tt)?) => {
        $(#[$doc])*
        pub trait $name<M: crate::MachineComponent>:
            Source
            + for<'a, 'q, 'r, 'w, 's> Fits<
                M,
                &'a mut QueryItem<'q, 'r, Self::Data>,
                &'a $($mutability)? SystemParamItem<'w, 's, Self::Param>,
            >
            + for<'a, 'q, 'w, 's> Fits<
                M,
                &'a mut <Self::Table as Table>::Row<'q>,
                &'a $($mutability)? SystemParamItem<'w, 's, Self::Param>,
            >
        {
        }

        impl<M: crate::MachineComponent, C> $name<M> for C where
            C: Source
                + for<'a, 'q, 'r, 'w, 's> Fits<
                    M,
                    &'a mut QueryItem<'q, 'r, C::Data>,
                    &'a $($mutability)? SystemParamItem<'w, 's, C::Param>,
                >
                + for<'a, 'q, 'w, 's> Fits<
                    M,
                    &'a mut <C::Table as Table>::Row<'q>,
                    &'a $($mutability)? SystemParamItem<'w, 's, C::Param>,
                >
        {
        }
    };
}

context_trait! {
    /// A tuple that gives each parameter of `M`.
    #[diagnostic::on_unimplemented(
        message = "the context `{Self}` does not give the parameters of `{M}`",
        note = "it needs an entry for each parameter, in order; `fsm_bevy::context` lists what each entry lends"
    )]
    Context, mut
}

context_trait! {
    /// A [`Context`] that many threads can use at once.
    #[diagnostic::on_unimplemented(
        message = "threads cannot share the context `{Self}`",
        note = "`parallel` takes no `ResMut` or `Param`, and `ParallelCommands` in place of `Commands`"
    )]
    ParallelContext,
}

/// Entries that come from the entity.
macro_rules! from_entity {
    ($([$($generics:tt)*] $entry:ty = $data:ty, $table:ty, $needed:ty, [$($item:tt)*] |$name:ident: $borrowed:ty| -> $lent:ty $body:block)*) => {$(
        impl<$($generics)*> Source for $entry {
            type Data = $data;
            type Table = $table;
            type Param = ();

            fn missing(components: &Components, archetype: &Archetype) -> Option<&'static str> {
                (!matches::<$data>(components, archetype)).then(type_name::<$needed>)
            }
        }

        impl<'a, P, $($generics)* $($item)*> Lend<&'a mut $borrowed, P> for $entry {
            type Lent = $lent;

            #[inline(always)]
            fn lend($name: &'a mut $borrowed, _: P) -> $lent $body
        }
    )*};
}

from_entity! {
    [] Entity = Self, Self, Self, [] |entity: Entity| -> Entity { *entity }
    [T: Component,] &'static T = Self, Self, T, [I: Deref<Target = T>] |item: I| -> &'a T { item }
    [T: Component<Mutability = Mutable>,] &'static mut T = Self, Self, T, [I: DerefMut<Target = T>]
        |item: I| -> &'a mut T { item }
    [T: Component,] Option<&'static T> = Self, Self, T, [I: Deref<Target = T>]
        |item: Option<I>| -> Option<&'a T> { item.as_deref() }
    [T: Component<Mutability = Mutable>,] Option<&'static mut T> = Self, NoRows<Self>, T, [I]
        |item: I| -> &'a mut I { item }
    [T: Component<Mutability = Mutable>,] Mut<'static, T> = Self, NoRows<Self>, T, [I]
        |item: I| -> &'a mut I { item }
    [D: IterQueryData + 'static,] Data<D> = D, NoRows<D>, D, [I] |item: I| -> &'a mut I { item }
}

/// Entries that come from a system parameter. One that needs only `&` of it also works in parallel.
macro_rules! from_world {
    ($([$($generics:tt)*] $entry:ty = $param:ty, $item:tt $borrows:tt -> $lent:ty $(, $flag:ident)?;)*) => {$(
        impl<$($generics)*> Source for $entry {
            type Data = ();
            type Table = ();
            type Param = $param;
            $(const $flag: bool = true;)?
        }

        from_world!(@each [$($generics)*] $entry, $item $borrows $lent);
    )*};
    (@each $generics:tt $entry:ty, $item:tt ($($borrow:ty)|*) $lent:ty) => {
        $(from_world!(@one $generics $entry, $item $borrow, $lent);)*
    };
    (@one [$($generics:tt)*] $entry:ty, [$($item:tt)*] $borrow:ty, $lent:ty) => {
        impl<'a, E, $($generics)* $($item)*> Lend<E, $borrow> for $entry {
            type Lent = $lent;

            #[inline(always)]
            fn lend(_: E, param: $borrow) -> $lent {
                param
            }
        }
    };
}

from_world! {
    [R: Resource,] Res<'static, R> = Self, [I: Deref<Target = R>] (&'a mut I | &'a I) -> &'a R;
    [R: Resource<Mutability = Mutable>,] ResMut<'static, R> = Self, [I: DerefMut<Target = R>] (&'a mut I) -> &'a mut R;
    [] Commands<'static, 'static> = Self, [I] (&'a mut I) -> &'a mut I;
    [] ParallelCommands<'static, 'static> = Self, [I] (&'a mut I | &'a I) -> &'a I;
    [D: QueryData + 'static, F: QueryFilter + 'static,] Query<'static, 'static, D, F> = Self,
        [I] (&'a mut I | &'a I) -> &'a I;
    [P: SystemParam + 'static,] Param<P> = P, [I] (&'a mut I) -> &'a mut I, MAY_KEEP_STATE;
}

macro_rules! tuple {
    ($(($entry:ident $data:ident $param:ident))*) => {
        impl<$($entry: Source),*> Source for ($($entry,)*) {
            type Data = ($($entry::Data,)*);
            type Table = ($($entry::Table,)*);
            type Param = ($($entry::Param,)*);
            const MAY_KEEP_STATE: bool = false $(|| $entry::MAY_KEEP_STATE)*;

            #[allow(unused_variables)]
            fn missing(components: &Components, archetype: &Archetype) -> Option<&'static str> {
                None $(.or_else(|| $entry::missing(components, archetype)))*
            }
        }

        tuple!(@lend [mut] $(($entry [mut] $data $param))*);
        tuple!(@lend [] $(($entry [] $data $param))*);
    };
    (@lend [$($outer:tt)?] $(($entry:ident [$($inner:tt)?] $data:ident $param:ident))*) => {
        #[allow(non_snake_case, clippy::unused_unit)]
        impl<'a, $($entry: Lend<&'a mut $data, &'a $($inner)? $param>, $data, $param),*>
            Lend<&'a mut ($($data,)*), &'a $($outer)? ($($param,)*)> for ($($entry,)*)
        {
            type Lent = ($($entry::Lent,)*);

            #[inline(always)]
            fn lend(($($data,)*): &'a mut ($($data,)*), ($($param,)*): &'a $($outer)? ($($param,)*)) -> Self::Lent {
                ($($entry::lend($data, $param),)*)
            }
        }
    };
}

for_each_tuple!(tuple);
