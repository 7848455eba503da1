//! A worker who drops a job for a more urgent one, and comes back to it where he left off.

use std::time::Duration;

use fsm_runtime::{Error, state_machine};

struct Camp {
    wood: u32,
    energy: u32,
}

state_machine! {
    machine Worker(camp: &mut Camp) {
        stack;
        transition push Rest if camp.energy == 0;

        State Build {
            let walls: u32 = 0;
            OnUpdate { *walls += 1; camp.wood -= 1; camp.energy -= 1; }
            OnResume { println!("back to the house, which has {walls} walls"); }
            transition Finished if *walls == 4;
            transition push Collect if camp.wood == 0;
        }
        State Collect {
            priority 1;
            OnUpdate { camp.wood += 1; camp.energy -= 1; }
            transition pop if camp.wood == 3;
        }
        State Rest {
            priority 2;
            OnExit { camp.energy = 6; }
            transition pop after 2s;
        }
        State Finished { final; }
    }
}

fn main() -> Result<(), Error> {
    let (mut worker, mut camp) = (Worker::new(), Camp { wood: 2, energy: 4 });
    while !worker.is_done() {
        worker.process(Duration::from_secs(1), &mut camp)?;
        let suspended: Vec<_> = worker.stack().collect();
        println!("wood {}, energy {}: {:8} over {suspended:?}", camp.wood, camp.energy, worker.state());
    }
    Ok(())
}
