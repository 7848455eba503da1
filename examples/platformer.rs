//! A platformer's hero: a jump still works just after a ledge (coyote time), and a dash has a cooldown.

use std::time::Duration;

use fsm_runtime::{Error, state_machine};

struct Body {
    x: f32,
    y: f32,
    rise: f32,
}

impl Body {
    /// The level is a ledge that ends at x = 1, above a floor.
    fn floor(&self) -> f32 {
        if self.x < 1.0 { 1.0 } else { 0.0 }
    }

    fn on_ground(&self) -> bool {
        self.y <= self.floor() && self.rise <= 0.0
    }

    fn fly(&mut self, dt: Duration) {
        self.rise -= 30.0 * dt.as_secs_f32();
        self.y = (self.y + self.rise * dt.as_secs_f32()).max(self.floor());
    }
}

state_machine! {
    machine Hero(body: &mut Body) {
        events { Jump, Dash }
        // The cooldown runs on whatever the legs do, so it is a branch of its own.
        parallel;

        State Legs {
            OnUpdate { body.x += 4.0 * fsm.dt().as_secs_f32(); }
            transition Dashing on Dash if fsm.is_in(Ready);

            State Footing {
                transition Airborne on Jump do { body.rise = 8.0; };

                State Running {
                    OnEnter { body.rise = 0.0; }
                    transition Coyote if !body.on_ground();
                }
                State Coyote {
                    OnUpdate { body.fly(fsm.dt()); }
                    transition Running if body.on_ground();
                    transition Airborne after 100ms;
                }
            }
            State Airborne {
                OnUpdate { body.fly(fsm.dt()); }
                transition Running if body.on_ground();
            }
            State Dashing {
                OnEnter { body.rise = 0.0; }
                OnUpdate { body.x += 12.0 * fsm.dt().as_secs_f32(); }
                transition Running after 150ms if body.on_ground();
                transition Airborne after 150ms;
            }
        }
        State Stamina {
            State Ready { transition Cooldown on Dash; }
            State Cooldown { transition Ready after 600ms; }
        }
    }
}

fn main() -> Result<(), Error> {
    let (mut hero, mut body) = (Hero::new(), Body { x: 0.1, y: 1.0, rise: 0.0 });
    let mut shown = Vec::new();
    for now in (0..1600).step_by(50) {
        let button = match now {
            300 | 400 => Some(HeroEvent::Jump),
            500 | 800 | 1200 => Some(HeroEvent::Dash),
            _ => None,
        };
        if let Some(button) = button {
            print!("{now:4} ms  {button:?} pressed: ");
            println!("{:?}", hero.send(button, &mut body)?);
        }
        hero.process(Duration::from_millis(50), &mut body)?;

        let active: Vec<_> = hero.active_states().collect();
        if active != shown {
            println!("{now:4} ms  at ({:.1}, {:.1}) {active:?}", body.x, body.y);
            shown = active;
        }
    }
    Ok(())
}
