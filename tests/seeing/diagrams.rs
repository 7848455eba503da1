//! The text of each format, for every construct.

use fsm_runtime::state_machine;

use crate::hostile_text::render;

state_machine! {
    machine Sentry(hp: f32) {
        events { Noise(f32), Hit, Reset }
        transition Dead when hp <= 0.0;
        transition stay on Hit;
        State Idle {
            latency 1.5s;
            transition Fight on Noise(volume) if *volume > 0.5;
            transition Fight every 1s chance 12.5%;
            transition Idle on Reset;
        }
        State Fight {
            history deep;
            OnUpdate { if hp < 9.0 { fsm.set_state(Idle); } }
            State Punch { transition choose { Kick: 3, stay: hp } after 400ms; }
            State Kick { transition Fight on Reset; }
        }
        State Dead { final; }
    }

    machine Kinds(x: f32) {
        events { Go }
        parallel;
        State Plans {
            stack;
            State Work { transition push Rest on Go; }
            State Rest {
                priority 2;
                transition pop after (core::time::Duration::ZERO);
                transition clear Work on Go chance (x);
            }
        }
        State Mood {
            fuzzy every 500ms;
            State Calm { transition Angry by x; }
            State Angry { OnMember { fsm.set_state(Calm, x); } }
        }
        State Hands {
            concurrent max 2;
            State Free { credits 2; transition best { Busy: x } on Go; }
            State Busy { credits 1; machine Inner(); transition Free on done; }
        }
    }

    machine Inner() {
        State Begin { transition Finish; }
        State Finish { final; }
    }
}

#[test]
fn mermaid() {
    assert_eq!(Sentry::CHART.mermaid().to_string(), include_str!("expected/sentry.mmd"));
    assert_eq!(Kinds::CHART.mermaid().to_string(), include_str!("expected/kinds.mmd"));
}

#[test]
fn dot() {
    assert_eq!(Sentry::CHART.dot().to_string(), include_str!("expected/sentry.dot"));
    assert_eq!(Kinds::CHART.dot().to_string(), include_str!("expected/kinds.dot"));
}

#[test]
fn table() {
    assert_eq!(Sentry::CHART.table().to_string(), include_str!("expected/sentry.md"));
    assert_eq!(Kinds::CHART.table().to_string(), include_str!("expected/kinds.md"));
}

#[test]
fn a_line_with_no_condition_says_so() {
    assert!(Inner::CHART.mermaid().to_string().contains("s1 --> s2 : always\n"));
}

#[test]
fn a_live_machine_highlights_its_active_states() {
    let mut sentry = Sentry::new();
    sentry.set_state(SentryState::Kick, 50.0).unwrap();

    let mermaid = sentry.diagram().mermaid().to_string();
    let classes: Vec<_> = mermaid.lines().map(str::trim).filter(|line| line.starts_with("class ")).collect();
    assert_eq!(classes, ["class s4 active", "class s2 activeBox"]);

    let dot = sentry.diagram().dot().to_string();
    let bold: Vec<_> = dot.lines().filter(|line| line.contains("penwidth=2")).collect();
    assert!(matches!(bold[..], [fight, kick] if fight.contains("Fight") && kick.contains("Kick")), "{bold:?}");
}

#[test]
fn an_id_that_the_chart_lacks_highlights_nothing() {
    let diagram = Sentry::CHART.diagram().highlight([99, u16::MAX]);
    assert_eq!(diagram.mermaid().to_string(), Sentry::CHART.mermaid().to_string());
}

#[test]
#[ignore = "needs Graphviz"]
fn graphviz_draws_every_construct_without_a_warning() {
    assert!(render(Sentry::CHART).contains("re-enterFight"));
    assert!(render(Kinds::CHART).contains("concurrentmax2"));
}
