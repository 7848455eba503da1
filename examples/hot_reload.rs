//! A monster that picks up edits to its file while it runs.
//!
//! Run `cargo run --example hot_reload`, then change an action in `examples/machines/stack.xml` and save it.
//! To run another file, or to stop after some cycles: `cargo run --example hot_reload -- FILE CYCLES`.

use std::error::Error;
use std::time::Duration;
use std::{env, thread};

use fsm_runtime::Registry;
use fsm_runtime::data::Reloaded;

const CYCLE: Duration = Duration::from_millis(400);

fn main() -> Result<(), Box<dyn Error>> {
    let mut arguments = env::args().skip(1);
    let path = arguments.next().unwrap_or(concat!(env!("CARGO_MANIFEST_DIR"), "/examples/machines/stack.xml").into());
    let cycles = arguments.next().map_or(Ok(usize::MAX), |cycles| cycles.parse())?;

    let mut registry = Registry::new();
    let mut monster = registry.load(&path)?.instance();
    println!("Edit {path} and save it. Ctrl-C stops.");

    for cycle in 0..cycles {
        let changes = registry.reload();
        for error in &changes.errors {
            println!("The file has errors, so the old machine runs on:\n{error}");
        }
        match registry.refresh(&mut monster) {
            Reloaded::Unchanged => {}
            Reloaded::Moved => println!("Reloaded; the monster is still in {}.", monster.state()),
            Reloaded::Restarted(why) => println!("Reloaded; the monster restarts, since {why}."),
        }

        // A game would look at the world here. This one gives each of the machine's events three times over.
        let events = monster.blueprint().events();
        let event = events.iter().cycle().nth(cycle / 3 % events.len().max(1)).copied();
        let actions = monster.update(CYCLE, |_callback| event)?.to_vec();
        println!("{:<14} {:<12} {actions:?}", event.map_or("", |event| event.name()), monster.state());
        thread::sleep(CYCLE);
    }
    Ok(())
}
