//! A context's components as whole columns, whose rows can be visited in any order.

use std::marker::PhantomData;
use std::ops::Range;

use bevy_ecs::change_detection::ContiguousMut;
use bevy_ecs::component::Mutable;
use bevy_ecs::prelude::*;
use bevy_ecs::query::{ContiguousQueryData, QueryData, QueryItem};

/// What the query of `T` gives for a run of entities.
pub type Fetched<'w, 's, T> = <<T as Table>::Query as ContiguousQueryData>::Contiguous<'w, 's>;

/// Query data that may be fetched as slices.
pub trait Table: 'static {
    /// Whether it can be. If not, it has no rows.
    const HAS_ROWS: bool = true;

    type Query: ContiguousQueryData + 'static;
    type Columns<'w>;
    /// One entity's part, which stands in for its query item.
    type Row<'a>;

    fn columns<'w>(fetched: Fetched<'w, '_, Self>) -> Self::Columns<'w>;

    fn slice<'a>(columns: &'a mut Self::Columns<'_>, rows: Range<usize>) -> Self::Columns<'a>;

    fn row<'a>(columns: &'a mut Self::Columns<'_>, index: usize) -> Option<Self::Row<'a>>;
}

macro_rules! tables {
    ($([$($generics:tt)*] $data:ty: $columns:ty => $row:ty, $open:expr, |$name:ident, $index:ident| $body:expr, $slice:expr;)*) => {$(
        impl<$($generics)*> Table for $data {
            type Query = Self;
            type Columns<'w> = $columns;
            type Row<'a> = $row;

            #[inline(always)]
            fn columns<'w>(fetched: Fetched<'w, '_, Self>) -> $columns {
                $open(fetched)
            }

            #[inline(always)]
            fn slice<'a>($name: &'a mut Self::Columns<'_>, $index: Range<usize>) -> Self::Columns<'a> {
                $slice
            }

            #[inline(always)]
            fn row<'a>($name: &'a mut Self::Columns<'_>, $index: usize) -> Option<Self::Row<'a>> {
                $body
            }
        }
    )*};
}

tables! {
    [] Entity: &'w [Entity] => Entity, std::convert::identity,
        |column, index| column.get(index).copied(), &column[index];
    [T: Component] &'static T: &'w [T] => &'a T, std::convert::identity,
        |column, index| column.get(index), &column[index];
    [T: Component] Option<&'static T>: Option<&'w [T]> => Option<&'a T>, std::convert::identity,
        |column, index| Some(column.and_then(|column| column.get(index))), column.map(|column| &column[index]);
    [T: Component<Mutability = Mutable>] &'static mut T: &'w mut [T] => &'a mut T,
        |column| ContiguousMut::split(column).0, |column, index| column.get_mut(index), &mut column[index];
}

/// Query data whose items Bevy cannot make from slices.
pub struct NoRows<D>(PhantomData<D>);

impl<D: QueryData + 'static> Table for NoRows<D> {
    const HAS_ROWS: bool = false;

    type Query = ();
    type Columns<'w> = ();
    type Row<'a> = QueryItem<'a, 'static, D>;

    fn columns<'w>((): Fetched<'w, '_, Self>) -> Self::Columns<'w> {}

    fn slice<'a>((): &'a mut Self::Columns<'_>, _: Range<usize>) -> Self::Columns<'a> {}

    fn row<'a>((): &'a mut Self::Columns<'_>, _: usize) -> Option<Self::Row<'a>> {
        None
    }
}

macro_rules! tuple {
    ($(($table:ident $column:ident $_:ident))*) => {
        #[allow(non_snake_case, unused_variables, clippy::unused_unit)]
        impl<$($table: Table),*> Table for ($($table,)*) {
            const HAS_ROWS: bool = true $(&& $table::HAS_ROWS)*;

            type Query = ($($table::Query,)*);
            type Columns<'w> = ($($table::Columns<'w>,)*);
            type Row<'a> = ($($table::Row<'a>,)*);

            #[inline(always)]
            fn columns<'w>(($($column,)*): Fetched<'w, '_, Self>) -> Self::Columns<'w> {
                ($($table::columns($column),)*)
            }

            #[inline(always)]
            fn slice<'a>(($($column,)*): &'a mut Self::Columns<'_>, rows: Range<usize>) -> Self::Columns<'a> {
                ($($table::slice($column, rows.clone()),)*)
            }

            #[inline(always)]
            fn row<'a>(($($column,)*): &'a mut Self::Columns<'_>, index: usize) -> Option<Self::Row<'a>> {
                Some(($($table::row($column, index)?,)*))
            }
        }
    };
}

for_each_tuple!(tuple);
