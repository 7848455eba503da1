//! The context of every generated machine: it records what runs and makes up the answers.

use std::time::Duration;

use crate::spec::Site;
use crate::token::Token;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum What {
    Enter,
    Exit,
    Pause,
    Resume,
    Run,
    Local,
    Guard,
    Chance,
    Weight,
    Factor,
    Argument,
}

/// One piece of a machine's own code that ran, and the value that it saw or gave.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Note(pub What, pub Site, pub u64);

/// Which chances, weights and factors the probe gives.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Odds {
    /// Only those that leave a roll or a draw one possible result.
    Certain,
    Real,
    /// Also NaN, infinite, negative, huge and tiny ones.
    Wild,
}

/// An answer depends on the seed, the call and how many handlers have run in it, and not on earlier questions.
pub struct Probe {
    seed: u64,
    odds: Odds,
    call: u64,
    handlers_run: u64,
    notes: Vec<Note>,
    /// Panics instead of going on after this many more notes.
    pub fuse: Option<u32>,
}

/// What a probe panics with.
pub struct Blown;

const WILD: [f32; 10] = [f32::NAN, f32::INFINITY, f32::NEG_INFINITY, f32::MAX, -1.0, 0.0, 1e-45, 1e-7, 0.5, 2.0];

impl Probe {
    pub fn new(seed: u64, odds: Odds) -> Probe {
        Probe { seed, odds, call: 0, handlers_run: 0, notes: Vec::new(), fuse: None }
    }

    /// Ends a call, and gives what ran in it.
    pub fn finish_call(&mut self) -> Vec<Note> {
        self.call += 1;
        self.handlers_run = 0;
        std::mem::take(&mut self.notes)
    }

    fn note(&mut self, what: What, site: Site, value: u64) {
        allocation_counter::opt_out(|| self.notes.push(Note(what, site, value)));
        if self.fuse == Some(0) {
            self.fuse = None;
            // Unlike `panic!`, this prints nothing.
            std::panic::resume_unwind(Box::new(Blown));
        }
        self.fuse = self.fuse.map(|left| left - 1);
    }

    fn handler(&mut self, what: What, site: Site, reading: u64) {
        self.handlers_run += 1;
        self.note(what, site, reading);
    }

    fn dice(&self, site: Site, question: u64, moment: u64) -> fastrand::Rng {
        let key = (self.call << 52) ^ (moment << 24) ^ ((site as u64) << 8) ^ question;
        fastrand::Rng::with_seed(fastrand::Rng::with_seed(key).u64(..) ^ self.seed.wrapping_mul(0x9E37_79B9_7F4A_7C15))
    }

    fn pick<T: Copy>(&self, site: Site, question: u64, options: &[T]) -> T {
        options[self.dice(site, question, self.handlers_run).usize(..options.len())]
    }

    /// Runs differ in how often they say yes, and now and then a call nearly always does, which makes loops.
    fn says_yes(&self, site: Site, question: u64) -> bool {
        let frantic = self.dice(0, 99, 0).u32(..40) == 0;
        let percent = if frantic { 95 } else { [15, 35, 55][(self.seed % 3) as usize] };
        self.dice(site, question, self.handlers_run).u32(..100) < percent
    }

    fn number(&mut self, what: What, site: Site, question: u64, certain: f32) -> f32 {
        let number = match self.odds {
            Odds::Certain => certain,
            Odds::Real => self.pick(site, question, &[0.0, 0.1, 0.3, 0.5, 0.77, 0.999, 1.0]),
            Odds::Wild => self.pick(site, question, &WILD),
        };
        self.note(what, site, thousandths(number));
        number
    }

    pub fn enter(&mut self, site: Site, reading: u64) {
        self.handler(What::Enter, site, reading);
    }

    pub fn exit(&mut self, site: Site, reading: u64) {
        self.handler(What::Exit, site, reading);
    }

    pub fn pause(&mut self, site: Site, reading: u64) {
        self.handler(What::Pause, site, reading);
    }

    pub fn resume(&mut self, site: Site, reading: u64) {
        self.handler(What::Resume, site, reading);
    }

    pub fn run(&mut self, site: Site, reading: u64) {
        self.handler(What::Run, site, reading);
    }

    pub fn local(&mut self, site: Site) -> Token {
        self.handler(What::Local, site, 0);
        Token::from(self.call * 1000)
    }

    pub fn argument(&mut self, site: Site) -> Token {
        self.note(What::Argument, site, 0);
        Token::from(self.call * 1000 + site as u64)
    }

    pub fn guard(&mut self, site: Site) -> bool {
        let answer = self.says_yes(site, 10);
        self.note(What::Guard, site, answer.into());
        answer
    }

    /// Whether a handler makes its request or raises its event.
    pub fn wants(&self, site: Site, question: u64) -> bool {
        self.says_yes(site, question)
    }

    /// The condition of a `when` line. It keeps its value for a whole call.
    pub fn level(&self, site: Site) -> bool {
        self.dice(site, 11, 0).bool()
    }

    pub fn time(&self, site: Site) -> Duration {
        Duration::from_millis(self.pick(site, 12, &[0, 7, 10, 25, 40]))
    }

    pub fn chance(&mut self, site: Site) -> f32 {
        self.number(What::Chance, site, 13, self.pick(site, 13, &[0.0, 1.0, 1.0]))
    }

    pub fn factor(&mut self, site: Site) -> f32 {
        self.number(What::Factor, site, 14, self.pick(site, 14, &[0.0, 0.0, -1.0, f32::NAN, 1.0, 1.0, 3.0]))
    }

    /// With certain odds, at most one option of a line weighs anything.
    pub fn weight(&mut self, site: Site, option: u64) -> f32 {
        let is_favourite = self.pick(site, 15, &[0, 0, 1, 1, 2]) == option;
        let weights = if is_favourite { [0.25, 3.0, f32::INFINITY] } else { [0.0, -1.0, f32::NAN] };
        self.number(What::Weight, site, 20 + option, self.pick(site, 20 + option, &weights))
    }

    pub fn score(&mut self, site: Site, option: u64) -> f32 {
        let score = self.pick(site, 20 + option, &[f32::NAN, -1.0, 0.0, 1.0, 1.0, 2.0, f32::INFINITY]);
        self.number(What::Weight, site, 20 + option, score)
    }
}

/// Whole milliseconds, with every very long time reading the same.
pub fn millis(time: Duration) -> u64 {
    time.as_millis().min(999_999_999) as u64
}

pub fn thousandths(number: f32) -> u64 {
    (number * 1000.0) as u64
}
