//! The code for saving under the strictest lints, among names that hide those of the prelude.
#![deny(warnings, unused, rust_2018_idioms, clippy::pedantic, clippy::nursery)]
#![deny(trivial_casts, trivial_numeric_casts, unused_lifetimes, unused_qualifications, unused_results)]

#[allow(dead_code)]
enum Hiding {
    Some,
    None,
    Ok,
    Default,
}

#[allow(unused_imports, clippy::enum_glob_use)]
use Hiding::*;

fsm_runtime::state_machine! {
    #[derive(Clone, Copy, PartialEq, Eq, Hash, serde::Serialize, serde::Deserialize)]
    machine Strict(total: &mut u32) {
        events { Seen(u32) }
        let r#type: u32 = 1;
        #[fsm(was = "Wait")]
        State Idle { transition Chase(*id, 0, true) on Seen(id); }
        State Chase(target: u32, #[serde(default)] speed: u8, #[serde(skip)] is_fresh: bool) {
            #[serde(skip)]
            let cached: u32 = *target + *r#type;
            #[serde(default, alias = "paces")]
            let steps: u32 = *cached;
            let unused: (u8, bool) = (*speed, *is_fresh);
            OnExit { *total = *cached + *steps; }
        }
    }

    #[cfg_attr(not(test), derive(serde::Serialize, serde::Deserialize))]
    machine Unsaved() { State Idle { #[serde(skip)] let cached: u32 = 0; transition Idle after 1s; } }
}

#[test]
fn it_compiles_and_loads() {
    let (mut strict, mut total) = (Strict::new(), 0);
    _ = strict.send(StrictEvent::Seen(4), &mut total).unwrap();
    crate::support::loaded::<Strict>(&strict)[2].stop(&mut total);
    assert_eq!(total, 10);
    assert!(Unsaved::new().start().is_ok());
}
