//! States and routes that may be known at compile time.

use core::marker::PhantomData;

use fsm_model::chart::Id;
use fsm_model::layout::flag::Flags;
use fsm_model::layout::{Node, Route};

use super::Model;

/// What is known of a state at compile time.
pub trait Place<M: Model> {
    /// Whether it is one particular state.
    const IS_KNOWN: bool;
    /// The flags that it may have; those that it has, if it is known.
    const MAY: Flags;
    /// Its node, if it is known.
    const NODE: &'static Node;
    /// Its parent.
    type Parent: Place<M>;
    /// Its first initial child.
    type Initial: Place<M>;

    /// Follows one of the routes that it declares.
    fn with_route<F: Follow<M>>(route: u32, follower: F) -> F::Out;
}

/// What is known of a route at compile time.
pub trait Way<M: Model> {
    /// Whether it is one particular route.
    const IS_KNOWN: bool;
    /// The flags that it may have; those that it has, if it is known.
    const MAY: Flags;
    /// Its row, if it is known.
    const ROUTE: &'static Route;
    /// Its target.
    type Target: Place<M>;
}

/// Work on a state.
pub trait Visit<M: Model> {
    /// The result.
    type Out;

    /// Does the work on `state`, which is `P`.
    fn visit<P: Place<M>>(self, state: Id) -> Self::Out;
}

/// Work on a route.
pub trait Follow<M: Model> {
    /// The result.
    type Out;

    /// Does the work on `route`, which is `W`.
    fn follow<W: Way<M>>(self, route: u32) -> Self::Out;
}

/// What the macro says of the state `ID` of a small machine.
pub trait Known<const ID: Id>: Model {
    /// See [`Place::Parent`].
    type Parent: Place<Self>;
    /// See [`Place::Initial`].
    type Initial: Place<Self>;

    /// See [`Place::with_route`].
    fn with_route<F: Follow<Self>>(route: u32, follower: F) -> F::Out {
        follower.follow::<Any>(route)
    }
}

/// A state or route that is known only at run time.
pub enum Any {}

/// The state `ID`.
pub enum At<const ID: Id> {}

/// The route `INDEX`, which leads to `Target`.
pub struct Via<const INDEX: u32, Target>(PhantomData<Target>);

impl<M: Model> Place<M> for Any {
    const IS_KNOWN: bool = false;
    const MAY: Flags = M::USES;
    const NODE: &'static Node = &Node::BLANK;
    type Parent = Self;
    type Initial = Self;

    #[inline(always)]
    fn with_route<F: Follow<M>>(route: u32, follower: F) -> F::Out {
        follower.follow::<Self>(route)
    }
}

impl<M: Model> Way<M> for Any {
    const IS_KNOWN: bool = false;
    const MAY: Flags = M::USES;
    const ROUTE: &'static Route = &Route::BLANK;
    type Target = Self;
}

impl<M: Known<ID>, const ID: Id> Place<M> for At<ID> {
    const IS_KNOWN: bool = true;
    const MAY: Flags = <Self as Place<M>>::NODE.flags;
    const NODE: &'static Node = M::LAYOUT.unwrap().node(ID);
    type Parent = M::Parent;
    type Initial = M::Initial;

    #[inline(always)]
    fn with_route<F: Follow<M>>(route: u32, follower: F) -> F::Out {
        M::with_route(route, follower)
    }
}

impl<M: Model, const INDEX: u32, Target: Place<M>> Way<M> for Via<INDEX, Target> {
    const IS_KNOWN: bool = true;
    const MAY: Flags = <Self as Way<M>>::ROUTE.flags;
    const ROUTE: &'static Route = &M::LAYOUT.unwrap().routes[INDEX as usize];
    type Target = Target;
}
