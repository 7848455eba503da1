//! Writes machines of three levels in several sizes, each with a hand-written twin, for `src/large.rs`.
//!
//! Every level has an event line and a handler. The leaves and the root also poll.

use std::path::Path;

/// A machine of `areas`, each of `tasks`, each of `steps`, which are the leaves.
#[derive(Clone, Copy)]
struct Shape {
    areas: usize,
    tasks: usize,
    steps: usize,
}

impl Shape {
    fn leaves(self) -> usize {
        self.areas * self.tasks * self.steps
    }

    /// The first leaves of a leaf's task and of its area.
    fn owners(self, leaf: usize) -> (usize, usize) {
        (leaf - leaf % self.steps, leaf - leaf % (self.steps * self.tasks))
    }

    /// The leaves that `A`, the leaf's polled line, `B` and `C` lead to.
    fn targets(self, leaf: usize) -> [usize; 4] {
        let ((task, area), span) = (self.owners(leaf), self.steps * self.tasks);
        let step = |by| task + (leaf + by) % self.steps;
        [step(1), step(2), area + (task + self.steps) % span, (area + span) % self.leaves()]
    }

    fn machine(self, name: &str, attributes: &str) -> String {
        let mut states = String::new();
        for leaf in 0..self.leaves() {
            let ((task, area), [next, polled, next_task, next_area]) = (self.owners(leaf), self.targets(leaf));
            if leaf == area {
                states += &format!(
                    "State Area{area} {{ OnExit {{ world.act(1000 + {area}); }}
                     transition Area{next_area} on C if world.level > 64;\n"
                );
            }
            if leaf == task {
                states += &format!(
                    "State Task{task} {{ OnEnter {{ world.act(2000 + {task}); }} transition Task{next_task} on B;\n"
                );
            }
            states += &format!(
                "State Step{leaf} {{ OnEnter {{ world.act(3000 + {leaf}); }} OnUpdate {{ world.act(4000 + {leaf}); }}
                 transition Step{next} on A; transition Step{polled} if {}; }}\n",
                condition(leaf)
            );
            let (task_after, area_after) = self.owners(leaf + 1);
            states += &"}".repeat(usize::from(task_after != task) + usize::from(area_after != area));
        }
        format!(
            "fsm_runtime::state_machine! {{ {attributes} pub machine {name}(world: &mut World) {{ events Key;
             transition Area0 on D if world.level < 8; transition Area0 if world.level == 77;\n{states} }} }}\n"
        )
    }

    /// One flat enum, with straight code in each arm.
    fn twin(self, name: &str) -> String {
        let (mut variants, mut ticks, mut reactions, mut exits) = <(String, String, String, String)>::default();
        for leaf in 0..self.leaves() {
            let ((_, area), [next, polled, task, next_area]) = (self.owners(leaf), self.targets(leaf));
            let step = |to| format!("world.act(3000 + {to}); *self = Self::Step{to};");
            let (next, polled, condition) = (step(next), step(polled), condition(leaf));
            let [task, next_area] = [task, next_area].map(|to| format!("world.act(2000 + {to}); {}", step(to)));
            variants += &format!("Step{leaf},");
            exits += &format!("Self::Step{leaf} => 1000 + {area},\n");
            ticks += &format!("Self::Step{leaf} => {{ world.act(4000 + {leaf}); if {condition} {{ {polled} }} }}\n");
            reactions += &format!(
                "Self::Step{leaf} => match key {{
                     Key::A => {{ {next} }}
                     Key::B => {{ {task} }}
                     Key::C if world.level > 64 => {{ world.act(1000 + {area}); {next_area} }}
                     _ => self.react_at_root(key, world),
                 }},\n"
            );
        }
        // A polled line does nothing while its target is active.
        let span = self.steps * self.tasks;
        format!(
            "#[derive(Clone, Copy, Default, PartialEq, serde::Serialize, serde::Deserialize)]
             pub enum {name}ByHand {{ #[default] {variants} }}
             impl {name}ByHand {{
                 fn restart(&mut self, world: &mut World) {{
                     world.act(match self {{ {exits} }}); world.act(2000); world.act(3000); *self = Self::Step0;
                 }}
                 fn react_at_root(&mut self, key: Key, world: &mut World) {{
                     if key == Key::D && world.level < 8 {{ self.restart(world); }}
                 }}
             }}
             impl ByHand for {name}ByHand {{
                 fn tick(&mut self, world: &mut World) {{
                     match self {{ {ticks} }}
                     if world.level == 77 && *self as usize >= {span} {{ self.restart(world); }}
                 }}
                 fn react(&mut self, key: Key, world: &mut World) {{ match self {{ {reactions} }} }}
             }}\n"
        )
    }
}

/// The condition of a leaf's polled line, which holds in about one tick of 16.
fn condition(leaf: usize) -> String {
    format!("world.level % 16 == {}", 1 + leaf % 14)
}

fn main() {
    let shape = |areas, tasks, steps| Shape { areas, tasks, steps };
    let large = shape(5, 6, 10);
    let mut source = large.machine("Saved300", "#[derive(PartialEq, serde::Serialize, serde::Deserialize)]");
    for shape in [shape(2, 4, 4), shape(3, 4, 4), large] {
        let name = format!("Leaves{}", shape.leaves());
        source += &(shape.machine(&name, "") + &shape.twin(&name));
    }
    let folder = std::env::var_os("OUT_DIR").expect("cargo runs this script");
    std::fs::write(Path::new(&folder).join("large.rs"), source).expect("cargo made the folder");
    println!("cargo::rerun-if-changed=generate.rs");
}
