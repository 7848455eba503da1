//! The Rust source of a pair of machines.

use crate::spec::{Local, State, Timer, Trigger, Update};

/// The modules that hold the machines, and their row in the test's table.
pub fn case(seed: u64, update: &Update) -> (String, String) {
    let health = if update.renames_health { "health()" } else { "hp" };
    let modules = module(seed, "old", &update.old, "hp") + &module(seed, "new", &update.new, health);
    let timers = |root: &State| root.all().into_iter().flat_map(|state| state.timers.clone()).collect::<Vec<_>>();
    let periods = timers(&update.old).into_iter().filter(|timer| timer.trigger == Trigger::OnEvery).map(|old| {
        let new = timers(&update.new).into_iter().find(|new| new.id == old.id).expect("no timer is removed");
        (old.id, old.number, new.number)
    });
    let ids = |root: &State| -> Vec<u32> {
        root.all().iter().flat_map(|state| state.locals.iter().map(|local| local.id).chain([state.id])).collect()
    };
    let (periods, narrowed, ids) = (periods.collect::<Vec<_>>(), update.narrowed, ids(&update.new));
    let row = format!(
        "Case {{ seed: {seed}, old: start::<old_{seed}::Root>, new: load::<new_{seed}::Root>,
            ids: &{ids:?}, periods: &{periods:?}, narrowed: {narrowed:?} }},\n"
    );
    (modules, row)
}

fn module(seed: u64, edition: &str, root: &State, health: &str) -> String {
    let machine = |name: &str, body: String| {
        format!("#[derive(Serialize, Deserialize)] pub machine {name}(world: &mut World) {{ events Event;\n{body} }}\n")
    };
    let hosts = root.children.iter().filter(|state| state.has_sub_machine);
    let subs: String = hosts.map(|host| machine(&format!("Sub{}", host.id), children(host, health))).collect();
    let queue = "OnEvent(Hit { damage, from } if world.takes_hits) { world.hits.push((*damage, *from)); } defer Hit;";
    let root = machine("Root", format!("parallel; {queue}\n{}", body(root, root, health)));
    format!(
        "mod {edition}_{seed} {{ use super::*; use crate::types::{edition}::*; state_machine! {{\n{root}{subs} }} }}\n"
    )
}

fn name(state: &State) -> String {
    format!("{}{}", if state.is_renamed { "Renamed" } else { "State" }, state.id)
}

fn children(parent: &State, health: &str) -> String {
    let child = |state: &State| {
        let was = if state.is_renamed {
            format!("#[fsm(was = \"Older{0}\", was = \"State{0}\")]", state.id)
        } else {
            String::new()
        };
        let param = if state.has_param { "(param: i32)" } else { "" };
        format!("{was} State {}{param} {{\n{}}}\n", name(state), body(state, parent, health))
    };
    parent.children.iter().map(child).collect()
}

fn body(state: &State, parent: &State, health: &str) -> String {
    let mut body = String::from(if state.is_initial { "initial;" } else { "" });
    let (mut pokes, param) = (String::new(), if state.has_param { "param" } else { "&0" });
    let mut shows = format!("world.show({}, {param});", state.id);
    for Local { id, ty, is_renamed, .. } in &state.locals {
        let name = format!("{}{id}", if *is_renamed { "renamed" } else { "local" });
        let alias = if *is_renamed { format!("#[serde(alias = \"local{id}\")]") } else { String::new() };
        body += &format!("{alias} let {name}: {ty} = world.first({id});\n");
        pokes += &format!("*{name} = Value::of(*_number + {id});");
        shows += &format!("world.show({id}, {name});");
    }
    body += &format!("OnBefore(Poke(_number)) {{ {pokes} }} OnBefore(Report) {{ {shows} }}\n");
    body.extend(state.timers.iter().map(|Timer { id, trigger, number }| match trigger {
        Trigger::After => format!("transition stay after {number}ms do {{ world.fire({id}); }};\n"),
        Trigger::OnEvery => format!("OnEvery({number}ms) {{ world.fire({id}); }}\n"),
        Trigger::When => format!("transition stay when world.{health} / 30 == {number} do {{ world.fire({id}); }};\n"),
    }));
    body.extend(state.latency.map(|millis| format!("latency {millis}ms;")));
    if let Some(next) = parent.children.iter().find(|sibling| Some(sibling.id) == state.next) {
        let pattern = if state.has_wider_pattern { "Go(_number) | Poke(_number @ 9999)" } else { "Go(_number)" };
        body += &format!("transition {}{} on {pattern};\n", name(next), if next.has_param { "(*_number)" } else { "" });
    }
    body + &if state.has_sub_machine { format!("machine Sub{}(world);", state.id) } else { children(state, health) }
}
