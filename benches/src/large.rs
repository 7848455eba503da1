//! One design at three sizes, from one that gets code for each state to one that the engine walks as tables.

use crate::kinds::pair;

#[allow(clippy::identity_op, reason = "the first state's number is 0")]
pub mod machines {
    use crate::kinds::{ByHand, Key, World};

    include!(concat!(env!("OUT_DIR"), "/large.rs"));
}

pub fn run() {
    use machines::*;

    pair::<Leaves32ByHand, Leaves32>("three levels, 32 leaves");
    pair::<Leaves48ByHand, Leaves48>("three levels, 48 leaves");
    pair::<Leaves300ByHand, Leaves300>("three levels, 300 leaves");
}
