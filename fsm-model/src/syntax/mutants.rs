//! Valid specs, and seeded slips in typing them, for the tests of this crate and of `fsm-macros`.

use alloc::vec::Vec;

use proc_macro2::{Delimiter, Group, TokenStream, TokenTree};

/// Between them, these use every construct.
pub const SPECS: [&str; 5] = [
    r#"/// A sentry.
    #[derive(Clone)] #[fsm(max_transitions = 20, queue = 4)]
    pub machine Guard<T: Clone>(npc: &mut Npc, world: &World<T>) where T: Copy {
        #[derive(PartialEq)] events { Noise(f32), Hit { damage: f32 }, Die }
        let hits: u32 = 0;
        OnBefore(Hit { damage } if *damage > 0.0) { *hits += 1; }
        transition Dead on Die;
        transition Dead when npc.health <= 0.0;
        State Idle {
            defer Hit;
            transition Chase(1, 2.0) on Noise(volume) chance 50% if *volume > 0.5 do { fsm.raise(Die); };
        }
        State Chase(target: u32, speed: f32) {
            latency 2s;
            OnEnter { npc.from = fsm.source(); }
            OnUpdate { if fsm.is_in(Idle) { fsm.set_state(Idle); } }
            OnEvent(Noise(_) | Die) { fsm.set_state(Chase(*target, 1.0)); }
            OnEvery(500ms) { npc.run(fsm.dt()); }
            OnExit { npc.to = fsm.target(); }
            transition best { Attack: npc.rage, stay: 1 } every (npc.period);
        }
        State Attack {
            history;
            State Punch { transition choose { Kick: 3, Rest: npc.fatigue } after 400ms; }
            State Kick { initial; transition Punch on enter if npc.ready; }
            State Rest { final; }
            transition Idle on done;
        }
        #[fsm(external)] State Dead { final; }
    }"#,
    "machine Mood(npc: &mut Npc) {
        fuzzy every 500ms;
        State Calm { transition Angry chance (npc.luck) if npc.awake by npc.fear do { npc.sigh(); }; }
        State Angry {
            fuzzy; history;
            OnMember { fsm.set_state(Calm, fsm.degree()); }
            State Low { transition High by 0.5; }
            State High { transition Calm if fsm.is_active(); }
        }
    }",
    "machine Chores {
        events game::Event;
        stack;
        transition clear Work on Reset;
        State Work { OnPause {} OnResume { fsm.push(Eat(1)); } transition push Rest on Tired; }
        State Rest { priority 1; transition push Eat(2) on Hungry; transition pop on _; }
        State Eat(bites: u8) { priority 2; OnUpdate { fsm.pop(); } }
    }",
    "machine Body(npc: &mut Npc) {
        events { Go, Stop }
        State Both {
            parallel; history deep;
            State Arms {
                concurrent max 2;
                State Free { credits 2; transition Busy on Go; }
                State Busy { final; transition stay on Go; transition Free on Stop; }
            }
            State Legs { machine Walk(npc); }
            transition Over on done;
        }
        State Over { transition Busy after 1.5s; }
    }",
    r#"machine Walk(npc: &mut Npc) { State A { transition B; } State B {} } pub(crate) machine Orc from "orc.xml";"#,
];

/// SplitMix64.
struct Random(u64);

impl Random {
    fn below(&mut self, bound: usize) -> usize {
        self.0 = self.0.wrapping_add(0x9E37_79B9_7F4A_7C15);
        let mixed = (self.0 ^ (self.0 >> 30)).wrapping_mul(0xBF58_476D_1CE4_E5B9);
        let mixed = (mixed ^ (mixed >> 27)).wrapping_mul(0x94D0_49BB_1331_11EB);
        ((mixed ^ (mixed >> 31)) % bound as u64) as usize
    }
}

/// `count` specs, each with one to three slips.
pub fn mutants(seed: u64, count: usize) -> impl Iterator<Item = TokenStream> {
    let specs: Vec<TokenStream> = SPECS.iter().map(|spec| spec.parse().expect("the specs are tokens")).collect();
    let pool: Vec<_> = specs.iter().flat_map(|spec| all_trees(spec.clone())).collect();
    let mut random = Random(seed);
    (0..count).map(move |index| {
        let mut spec = specs[index % specs.len()].clone();
        for _ in 0..=random.below(3) {
            let mut place = random.below(all_trees(spec.clone()).len().max(1)) as isize;
            spec = mutate(spec, &mut place, &pool, &mut random);
        }
        spec
    })
}

fn all_trees(stream: TokenStream) -> Vec<TokenTree> {
    let with_inner = |tree: TokenTree| {
        let inner = if let TokenTree::Group(group) = &tree { all_trees(group.stream()) } else { Vec::new() };
        core::iter::once(tree).chain(inner)
    };
    stream.into_iter().flat_map(with_inner).collect()
}

/// Makes a slip at the token that `place` counts down to.
fn mutate(stream: TokenStream, place: &mut isize, pool: &[TokenTree], random: &mut Random) -> TokenStream {
    let mut trees: Vec<_> = stream.into_iter().collect();
    for index in 0..trees.len() {
        *place -= 1;
        if *place == -1 {
            slip(&mut trees, index, pool, random);
        } else if let TokenTree::Group(group) = &trees[index] {
            let mut changed = Group::new(group.delimiter(), mutate(group.stream(), place, pool, random));
            changed.set_span(group.span());
            trees[index] = changed.into();
        }
        if *place < 0 {
            break;
        }
    }
    trees.into_iter().collect()
}

fn slip(trees: &mut Vec<TokenTree>, index: usize, pool: &[TokenTree], random: &mut Random) {
    let mut other = pool[random.below(pool.len())].clone();
    let run = index..trees.len().min(index + 1 + random.below(4));
    match random.below(9) {
        0 => drop(trees.remove(index)),
        1 => drop(trees.drain(run)),
        2 => trees.truncate(index),
        3 => trees.insert(index, other),
        4 => drop(trees.splice(index..index, trees[run].to_vec())),
        5 => trees.swap(index, run.end - 1),
        6 => {
            let fragment = Group::new(Delimiter::None, trees.drain(run).collect());
            trees.insert(index, fragment.into());
        }
        // A token of the same sort often still parses, and so tests the resolver.
        _ => {
            while core::mem::discriminant(&other) != core::mem::discriminant(&trees[index]) {
                other = pool[random.below(pool.len())].clone();
            }
            trees[index] = other;
        }
    }
}
