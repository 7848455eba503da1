//! States and routes that may be known at compile time.

use core::marker::PhantomData;

use fsm_model::chart::Id;
use fsm_model::layout::flag::{self, Flags};
use fsm_model::layout::{Layout, Node, Route};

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

    /// Visits the state within it that its track's cursor holds, unless that is none or has children left to enter.
    fn with_leaf<V: Visit<M>>(layout: &Layout<'_>, cursor: u16, visitor: V) -> Option<V::Out>;

    /// Visits one of its children.
    fn with_child<V: Visit<M>>(child: Id, visitor: V) -> V::Out;

    /// Visits its children in declaration order, for as long as the visitor says to go on.
    fn each_child<V: Each<M>>(layout: &Layout<'_>, node: &Node, visitor: &mut V);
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
    /// The child of its domain that it leaves.
    type From: Place<M>;
    /// The child of its domain that it leads to or into.
    type To: Place<M>;
}

/// Work on a state.
pub trait Visit<M: Model> {
    /// The result.
    type Out;

    /// Does the work on `state`, which is `P`.
    fn visit<P: Place<M>>(self, state: Id) -> Self::Out;
}

/// Work on each of several states.
pub trait Each<M: Model> {
    /// Does the work on `state`, which is `P`, and says whether to go on.
    fn visit<P: Place<M>>(&mut self, state: Id) -> bool;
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

    /// See [`Place::with_leaf`]. A state with no finite or fuzzy children is its own leaf.
    #[inline(always)]
    fn with_leaf<V: Visit<Self>>(cursor: u16, visitor: V) -> Option<V::Out> {
        if cursor == ID + 1 { Some(visitor.visit::<At<ID>>(ID)) } else { None }
    }

    /// See [`Place::with_child`].
    fn with_child<V: Visit<Self>>(child: Id, visitor: V) -> V::Out {
        visitor.visit::<Any>(child)
    }

    /// See [`Place::each_child`].
    fn each_child<V: Each<Self>>(visitor: &mut V) {
        <Any as Place<Self>>::each_child(super::call::layout::<Self>(), <At<ID> as Place<Self>>::NODE, visitor);
    }
}

/// A state or route that is known only at run time.
pub enum Any {}

/// The state `ID`.
pub enum At<const ID: Id> {}

/// The route `INDEX`, which leads to `Target`.
pub struct Via<const INDEX: u32, Target, From = Any, To = Any>(PhantomData<(Target, From, To)>);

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

    #[inline(always)]
    fn with_leaf<V: Visit<M>>(layout: &Layout<'_>, cursor: u16, visitor: V) -> Option<V::Out> {
        let node = layout.nodes.get(usize::from(cursor.wrapping_sub(1)))?;
        if node.has(flag::INLINE) { None } else { Some(visitor.visit::<Self>(node.id)) }
    }

    #[inline(always)]
    fn with_child<V: Visit<M>>(child: Id, visitor: V) -> V::Out {
        visitor.visit::<Self>(child)
    }

    #[inline]
    fn each_child<V: Each<M>>(layout: &Layout<'_>, node: &Node, visitor: &mut V) {
        layout.children(node).all(|child| visitor.visit::<Self>(child.id));
    }
}

impl<M: Model> Way<M> for Any {
    const IS_KNOWN: bool = false;
    const MAY: Flags = M::USES;
    const ROUTE: &'static Route = &Route::BLANK;
    type Target = Self;
    type From = Self;
    type To = Self;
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

    #[inline(always)]
    fn with_leaf<V: Visit<M>>(_: &Layout<'_>, cursor: u16, visitor: V) -> Option<V::Out> {
        <M as Known<ID>>::with_leaf(cursor, visitor)
    }

    #[inline(always)]
    fn with_child<V: Visit<M>>(child: Id, visitor: V) -> V::Out {
        M::with_child(child, visitor)
    }

    #[inline(always)]
    fn each_child<V: Each<M>>(_: &Layout<'_>, _: &Node, visitor: &mut V) {
        M::each_child(visitor);
    }
}

impl<M: Model, const INDEX: u32, Target: Place<M>, From: Place<M>, To: Place<M>> Way<M>
    for Via<INDEX, Target, From, To>
{
    const IS_KNOWN: bool = true;
    const MAY: Flags = <Self as Way<M>>::ROUTE.flags;
    const ROUTE: &'static Route = &M::LAYOUT.unwrap().routes[INDEX as usize];
    type Target = Target;
    type From = From;
    type To = To;
}

/// Calls `visit` on the node of each child of `node`, which is `P`: a loop that is unrolled if `P` is known.
#[inline(always)]
pub(super) fn for_children<M: Model, P: Place<M>>(layout: &Layout<'_>, node: &Node, visit: impl FnMut(&Node)) {
    struct Plain<'l, F>(&'l Layout<'l>, F);

    impl<M: Model, F: FnMut(&Node)> Each<M> for Plain<'_, F> {
        #[inline(always)]
        fn visit<P: Place<M>>(&mut self, state: Id) -> bool {
            self.1(if P::IS_KNOWN { P::NODE } else { self.0.node(state) });
            true
        }
    }

    P::each_child(layout, node, &mut Plain(layout, visit));
}
