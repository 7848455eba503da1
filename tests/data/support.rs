//! Short ways to make machines and to pin what they do.

use std::fmt::Display;
use std::time::Duration;

use fsm_runtime::data::{Definition, Files, Kind, LoadError, StateDef, Tag, TransitionDef};
use fsm_runtime::{Blueprint, Instance};

pub const DT: Duration = Duration::from_millis(100);
pub const SAMPLES: [&str; 5] = ["classic", "probabilistic", "inertial", "stack", "concurrent"];

pub fn sample(name: &str) -> Blueprint {
    Blueprint::load(format!("examples/machines/{name}.xml")).unwrap()
}

/// State `A` gives `+A` on the way in, `A` while it is active and `-A` on the way out.
pub fn state(name: &str) -> StateDef {
    StateDef::new(name).in_action(&format!("+{name}")).action(name).out_action(&format!("-{name}"))
}

/// Each line is `FROM TO event…`, and gives `FROM>TO`. `event!` is stackable, and `50%` is a probability.
/// The machine's callback bears its id.
pub fn machine<const N: usize>(id: &str, kind: Kind, states: [StateDef; N], lines: &[&str]) -> Definition {
    let machine = states.into_iter().fold(Definition::new(id, kind, id), Definition::state);
    lines.iter().fold(machine, |machine, line| {
        let words: Vec<_> = line.split(' ').collect();
        let action = if words[0] == words[1] { String::new() } else { format!("{}>{}", words[0], words[1]) };
        let add = |transition: TransitionDef, word: &&str| match (word.strip_suffix('!'), word.strip_suffix('%')) {
            (Some(event), _) => transition.on_stackable(event),
            (_, Some(percent)) => transition.probability(percent.parse().unwrap()),
            _ => transition.on(word),
        };
        machine.transition(words[2..].iter().fold(TransitionDef::new(words[0], words[1]).action(&action), add))
    })
}

pub fn build(definition: Definition) -> Blueprint {
    Blueprint::build(definition).unwrap()
}

pub fn start(definition: Definition) -> Instance {
    Instance::seeded(&build(definition), 1)
}

pub fn spaced(items: impl IntoIterator<Item = impl Display>) -> String {
    items.into_iter().map(|item| item.to_string()).collect::<Vec<_>>().join(" ")
}

/// Runs a cycle and gives `states | actions`. `callback:event` goes to that callback alone, any other event to all.
pub fn cycle(instance: &mut Instance, events: &str) -> String {
    let for_callback = |callback: Tag| {
        events.split_whitespace().filter_map(move |event| match event.split_once(':') {
            Some((only, event)) => (callback == only).then(|| Tag::new(event)),
            None => Some(Tag::new(event)),
        })
    };
    let actions = spaced(instance.update(DT, for_callback).unwrap());
    format!("{} | {actions}", spaced(instance.innermost_states()))
}

#[track_caller]
pub fn assert_cycles(instance: &mut Instance, table: &[(&str, &str)]) {
    let actual: Vec<_> = table.iter().map(|&(events, _)| (events, cycle(instance, events))).collect();
    assert_eq!(actual.iter().map(|(events, result)| (*events, result.as_str())).collect::<Vec<_>>(), table);
}

/// A file that has only what it must, with a line for each part.
pub const DOOR: &str = r#"<FSM_Machine>
<FSMtype Probabilistic="NO">CLASSIC</FSMtype>
<FSMId>Door</FSMId>
<Fsm>
<Callback>Senses</Callback>
<States>
<State Initial="YES"><S_Name>SHUT</S_Name></State>
<State Initial="NO"><S_Name>OPEN</S_Name><S_Action>CREAK</S_Action></State>
</States>
<Transitions>
<Transition><T_Origin>SHUT</T_Origin><T_Destination>OPEN</T_Destination>
<Events><Event><ID>PUSH</ID></Event></Events></Transition>
</Transitions>
</Fsm>
</FSM_Machine>
"#;

/// `text` with each replacement made wherever it fits.
#[track_caller]
pub fn edited(text: &str, edits: &[(&str, &str)]) -> String {
    edits.iter().fold(text.into(), |text, (old, new)| {
        assert!(text.contains(old), "no `{old}` to replace");
        text.replace(old, new)
    })
}

/// [`DOOR`] under another id, with a sub-machine in its open state.
pub fn linking(id: &str, path: &str) -> String {
    edited(DOOR, &[("Door", id), ("<S_Action>", &format!("<S_Fsm>{path}</S_Fsm><S_Action>"))])
}

pub fn load_bytes(bytes: impl Into<Vec<u8>>) -> Result<Blueprint, LoadError> {
    Blueprint::load_from("m.xml", &Files::in_memory([("m.xml", bytes)]))
}
