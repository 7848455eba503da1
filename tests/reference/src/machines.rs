//! The machines that the build script wrote, and the macros `all_machines!` and `sampled_machines!` that list them.

#![allow(clippy::all, unused_imports, reason = "the machines are random")]

use fsm_runtime::{Machine, state_machine};

use crate::compiled::{Generated, add_views, id_or_zero};
use crate::probe::{Probe, millis, thousandths};
use crate::spec::{Event, Id};
use crate::subject::View;
use crate::token::Token;

macro_rules! generated {
    ($machine:ident, $root:literal, $ids:expr $(, $sub:ident)*) => {
        impl Generated for $machine {
            const ROOT: Id = $root;
            const IDS: &[Id] = &$ids;

            fn add_sub_views(&self, _views: &mut Vec<View>) {
                $(if let Some(sub) = Machine::sub::<$sub>(self) {
                    add_views(sub, _views);
                })*
            }
        }
    };
}

include!(concat!(env!("OUT_DIR"), "/", env!("CARGO_CRATE_NAME"), ".rs"));
