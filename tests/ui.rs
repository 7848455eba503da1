//! The compile errors, word for word. After changing one, run with `TRYBUILD=overwrite` and read the difference.

#[test]
fn compile_errors() {
    // A machine's file is relative to the crate that trybuild makes.
    let project = std::path::Path::new(env!("CARGO_TARGET_TMPDIR")).join("../tests/trybuild/fsm-workspace");
    std::fs::create_dir_all(&project).unwrap();
    std::fs::copy("examples/machines/stack.xml", project.join("stack.xml")).unwrap();

    trybuild::TestCases::new().compile_fail("tests/ui/*.rs");
}

#[derive(PartialEq)]
struct Spot {
    x: u8,
}

macro_rules! walker {
    ($vis:vis $name:ident($spot:ident: $ty:ty), $event:pat, $time:expr, $odds:literal, $guard:expr, $enter:block) => {
        fsm_runtime::state_machine! {
            $vis machine $name($spot: $ty) {
                events { Go, Run }
                State Wait { transition Walk on $event chance $odds% if !$guard; }
                State Walk {
                    OnEnter $enter
                    transition Rest after $time if *$spot == Spot { x: 1 };
                }
                State Rest {
                    #[expect(unused_variables)]
                    OnEnter { let unused = 0; }
                    transition Wait if let Some(x) = $spot.x.checked_sub(1) && x == 0;
                }
            }
        }
    };
}

walker!(Walker(spot: &mut Spot), Go | Run, 2s, 100, spot.x == 1 || spot.x == 2, { spot.x += 1; fsm.raise(Go); });

/// What must not be an error: the compiler's own fragments, and Rust that looks like part of a line.
#[test]
fn unusual_spellings_compile() {
    let (mut walker, mut spot) = (Walker::new(), Spot { x: 2 });
    walker.send(WalkerEvent::Run, &mut spot).unwrap();
    assert_eq!(walker.state(), WalkerState::Wait);
    spot.x = 0;
    walker.send(WalkerEvent::Run, &mut spot).unwrap();
    for state in [WalkerState::Walk, WalkerState::Rest, WalkerState::Wait] {
        walker.process(std::time::Duration::from_secs(1), &mut spot).unwrap();
        assert_eq!(walker.state(), state);
    }
}
