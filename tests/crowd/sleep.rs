//! Agents that only wait are passed by, and lose no time.

use std::time::Duration;

use fsm_runtime::{AgentId, Crowd, state_machine};

use crate::ms;

/// What a handler saw: its name, `dt` and the time in its state.
type Log = Vec<(&'static str, Duration, Duration)>;

state_machine! {
    machine Cat(log: &mut Log, nap: Duration) {
        events { Pet, Settle }

        State Nap {
            OnEvent(Pet) { log.push(("purr", fsm.dt(), fsm.time_in_state())); }
            OnExit { log.push(("wake", fsm.dt(), fsm.time_in_state())); }
            transition Prowl after (nap);
        }
        State Prowl { OnUpdate { log.push(("step", fsm.dt(), fsm.time_in_state())); } transition Nap on Settle; }
    }
}

struct Cats {
    crowd: Crowd<Cat, Log>,
    id: AgentId,
    nap: Duration,
}

impl Cats {
    fn napping(nap: Duration) -> Self {
        let (mut crowd, mut cat) = (Crowd::new(), Cat::new());
        cat.start(&mut Log::new(), nap).unwrap();
        Self { id: crowd.insert(cat, Log::new()), crowd, nap }
    }

    /// How many turns the ticks gave.
    fn tick(&mut self, dt: Duration, ticks: u32) -> u32 {
        let mut turns = 0;
        for _ in 0..ticks {
            let result = self.crowd.process(dt, |turn, log| {
                turns += 1;
                turn.run((log, self.nap))
            });
            result.unwrap();
        }
        turns
    }

    fn send(&mut self, event: CatEvent) {
        self.crowd.send(self.id, event, |turn, log| turn.run((log, self.nap))).unwrap();
    }

    fn log(&self) -> &Log {
        self.crowd.get(self.id).unwrap().data
    }
}

#[test]
fn a_sleeper_gets_no_turn_until_the_very_tick_in_which_its_timer_ends() {
    let hour = Duration::from_secs(3600);
    let cases = [(ms(10), 100), (ms(16), 5000), (Duration::from_nanos(1001), 700), (ms(20_000), 9), (hour, 300)];
    for (dt, ticks) in cases {
        let mut cats = Cats::napping(dt * ticks);
        assert_eq!((cats.tick(dt, ticks - 1), cats.crowd.sleepers()), (0, 1));
        assert_eq!((cats.tick(dt, 1), cats.crowd.sleepers()), (1, 0));
        assert_eq!(cats.log(), &[("wake", dt, dt * ticks)]);
    }
}

#[test]
fn the_waking_tick_has_its_own_dt() {
    let mut cats = Cats::napping(ms(100));
    cats.tick(ms(30), 3);
    cats.tick(ms(17), 2);
    assert_eq!(cats.log(), &[("wake", ms(17), ms(107)), ("step", ms(17), ms(24))]);
}

#[test]
fn an_event_finds_the_right_time_and_leaves_the_timer_running() {
    let mut cats = Cats::napping(ms(100));
    cats.tick(ms(10), 4);
    cats.send(CatEvent::Pet);
    assert_eq!(cats.tick(ms(10), 6), 1);
    assert_eq!(cats.log(), &[("purr", ms(0), ms(40)), ("wake", ms(10), ms(100))]);

    assert_eq!(cats.tick(ms(10), 3), 3);
    cats.send(CatEvent::Settle);
    assert_eq!(cats.tick(ms(10), 9), 0);
}

#[test]
fn a_copied_a_lent_and_a_removed_machine_have_the_right_time() {
    let pet = |cat: &mut Cat| {
        let mut log = Log::new();
        cat.send(CatEvent::Pet, &mut log, ms(0)).unwrap();
        log[0].2
    };
    let mut cats = Cats::napping(Duration::MAX);
    cats.tick(ms(7), 1000);
    assert_eq!(pet(&mut cats.crowd.get(cats.id).unwrap().to_machine()), ms(7000));
    cats.tick(ms(7), 1);
    assert_eq!(cats.crowd.update(cats.id, |cat, _| pet(cat)), Ok(ms(7007)));
    cats.tick(ms(7), 1);
    assert_eq!(pet(&mut cats.crowd.clone().remove(cats.id).unwrap().0), ms(7014));
}

#[test]
fn a_newcomer_is_not_given_the_time_before_it_came() {
    let mut cats = Cats::napping(ms(5000));
    cats.tick(ms(10), 77);
    cats.id = cats.crowd.insert(Cat::new(), Log::new());
    cats.tick(ms(10), 5);
    cats.send(CatEvent::Pet);
    assert_eq!(cats.log(), &[("purr", ms(0), ms(50))]);
}

#[test]
fn a_stopped_agent_sleeps_until_it_is_started() {
    let mut cats = Cats::napping(ms(50));
    cats.crowd.update(cats.id, |cat, log| cat.stop(log, ms(50))).unwrap();
    assert_eq!(cats.tick(ms(10), 600), 0);
    cats.crowd.update(cats.id, |cat, log| cat.start(log, ms(50))).unwrap().unwrap();
    assert_eq!(cats.tick(ms(10), 5), 1);
    assert_eq!(cats.log()[1..], [("wake", ms(10), ms(50))]);
}

#[test]
fn a_done_agent_sleeps_even_under_a_root_that_updates() {
    state_machine! {
        machine Spark(ticks: &mut u32) {
            OnUpdate { *ticks += 1; }
            State Lit { transition Out if *ticks == 2; }
            State Out { final; }
        }
    }
    let mut sparks: Crowd<_, _> = [(Spark::new(), 0), (Spark::new(), 10)].into_iter().collect();
    (0..5).for_each(|_| sparks.process(ms(1), |turn, ticks| turn.run((ticks,))).unwrap());
    assert_eq!((sparks.data(), sparks.sleepers()), (&[2, 15][..], 1));
}
