//! Looking inside tuples and collections. Bevy maps no tuple, and a collection only if all that it holds is `MapEntities`.

use alloc::boxed::Box;
use alloc::collections::{BTreeMap, BTreeSet, VecDeque};
use alloc::vec::Vec;
use core::hash::{BuildHasher, Hash};
use core::mem::take;
use std::collections as standard;

use bevy_ecs::entity::{EntityHashMap, EntityMapper};
use bevy_platform::collections as bevy;

/// The values in `Self` of the type that is written at `INDEX` between its brackets.
pub trait Part<const INDEX: usize> {
    /// Their type.
    type Item;

    /// Calls `map` on each.
    fn each(&mut self, mapper: &mut dyn EntityMapper, map: fn(&mut Self::Item, &mut dyn EntityMapper));
}

macro_rules! parts {
    ($([$($generics:tt)*] $whole:ty, $index:tt: $item:ty, |$this:ident, $mapper:ident, $map:ident| $body:expr;)*) => {$(
        impl<$($generics)*> Part<$index> for $whole {
            type Item = $item;

            fn each(&mut self, $mapper: &mut dyn EntityMapper, $map: fn(&mut $item, &mut dyn EntityMapper)) {
                let $this = self;
                $body
            }
        }
    )*};
}

macro_rules! sequences {
    ($($generics:tt $whole:ty;)*) => {
        parts!($($generics $whole, 0: T, |items, mapper, map| items.iter_mut().for_each(|item| map(item, mapper));)*);
    };
}

/// A set is built again, since a key that changes belongs in another place.
macro_rules! sets {
    ($($generics:tt $whole:ty;)*) => {
        parts!($($generics $whole, 0: K, |set, mapper, map| {
            *set = take(set).into_iter().map(|mut key| { map(&mut key, mapper); key }).collect();
        };)*);
    };
}

macro_rules! maps {
    ($($generics:tt $whole:ty;)*) => {$(
        parts! {
            $generics $whole, 0: K, |pairs, mapper, map| {
                *pairs = take(pairs).into_iter().map(|mut pair| { map(&mut pair.0, mapper); pair }).collect();
            };
            $generics $whole, 1: V, |pairs, mapper, map| pairs.values_mut().for_each(|value| map(value, mapper));
        }
    )*};
}

macro_rules! tuples {
    ($($generics:tt $whole:ty: $($item:ident $index:tt),*;)*) => {
        parts!($($($generics $whole, $index: $item, |tuple, mapper, map| map(&mut tuple.$index, mapper);)*)*);
    };
}

parts! {
    [T] Box<T>, 0: T, |item, mapper, map| map(item, mapper);
    [V] EntityHashMap<V>, 0: V, |pairs, mapper, map| {
        pairs.values_mut().for_each(|value| map(value, mapper));
        *pairs = pairs.drain().map(|(entity, value)| (mapper.get_mapped(entity), value)).collect();
    };
}

sequences! {
    [T] Option<T>;
    [T, const N: usize] [T; N];
    [T] Box<[T]>;
    [T] Vec<T>;
    [T] VecDeque<T>;
}

sets! {
    [K: Ord] BTreeSet<K>;
    [K: Eq + Hash, S: BuildHasher + Default] standard::HashSet<K, S>;
    [K: Eq + Hash, S: BuildHasher + Default] bevy::HashSet<K, S>;
}

maps! {
    [K: Ord, V] BTreeMap<K, V>;
    [K: Eq + Hash, V, S: BuildHasher + Default] standard::HashMap<K, V, S>;
    [K: Eq + Hash, V, S: BuildHasher + Default] bevy::HashMap<K, V, S>;
}

tuples! {
    [A] (A,): A 0;
    [A, B] (A, B): A 0, B 1;
    [A, B, C] (A, B, C): A 0, B 1, C 2;
    [A, B, C, D] (A, B, C, D): A 0, B 1, C 2, D 3;
    [A, B, C, D, E] (A, B, C, D, E): A 0, B 1, C 2, D 3, E 4;
    [A, B, C, D, E, F] (A, B, C, D, E, F): A 0, B 1, C 2, D 3, E 4, F 5;
}
