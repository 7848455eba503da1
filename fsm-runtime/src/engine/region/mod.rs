//! The kinds of region other than the finite one, whose one cursor needs no logic of its own.

mod concurrent;
mod fuzzy;
mod parallel;
mod stack;
