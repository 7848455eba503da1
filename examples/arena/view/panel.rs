//! The keys, the figures and the inspector.

use std::time::Duration;

use macroquad::prelude::*;

use super::palette::{ACCENT, DIM, PANEL, TEXT, of_state};
use super::pen::Pen;
use crate::simulation::{Arena, Kind, Mind};

pub const WIDTH: f32 = 340.0;
pub const MARGIN: f32 = 18.0;

/// The last second's worth of frames.
#[derive(Default)]
pub struct Timing(Vec<(Duration, f32)>);

impl Timing {
    pub fn add(&mut self, ai: Duration, frame_seconds: f32) {
        self.0.push((ai, frame_seconds));
        while self.0.len() > 1 && self.seconds() > 1.0 {
            self.0.remove(0);
        }
    }

    fn seconds(&self) -> f32 {
        self.0.iter().map(|frame| frame.1).sum()
    }

    fn ai_ms(&self) -> f32 {
        self.0.iter().map(|frame| frame.0).sum::<Duration>().as_secs_f32() * 1e3 / self.0.len() as f32
    }
}

pub fn draw(arena: &Arena, agents: usize, timing: &Timing, selected: Option<usize>) {
    let left = (screen_width() - WIDTH).round();
    draw_rectangle(left, 0.0, WIDTH, screen_height(), PANEL);
    let pen = &mut Pen { left: left + MARGIN, top: 12.0, width: WIDTH - 2.0 * MARGIN };
    pen.title(&format!("AI {:.3} ms/frame", timing.ai_ms()), ACCENT);
    pen.pair(&format!("{agents} monsters"), &format!("{:.0} frames/s", timing.0.len() as f32 / timing.seconds()), DIM);
    draw_keys(pen, arena);

    pen.heading("MONSTERS PER STATE");
    for (state, count) in arena.census.counts() {
        pen.bar(state, count as f32 / agents as f32, &count.to_string(), of_state(state));
    }
    match selected {
        Some(index) => draw_inspector(pen, arena, index),
        None => {
            pen.heading("INSPECTOR");
            pen.line("Click a monster.", TEXT);
        }
    }
}

fn draw_keys(pen: &mut Pen, arena: &Arena) {
    pen.heading("MACHINE");
    for (number, kind) in (1..).zip(Kind::ALL) {
        if kind == arena.kind {
            pen.highlight();
        }
        pen.line(&format!("{number}  {}", kind.name()), if kind == arena.kind { ACCENT } else { TEXT });
    }
    pen.top += 6.0;
    let source = match arena.kind.file() {
        Some(file) if arena.is_loaded => file,
        None if arena.wants_xml => "XML has no fuzzy kind",
        _ => arena.source(),
    };
    pen.pair("X  inline or XML", source, ACCENT);
    pen.pair("R  restart", "arrows move, Esc quits", DIM);
}

fn draw_inspector(pen: &mut Pen, arena: &Arena, index: usize) {
    let (Some(monster), Some(mind)) = (arena.monsters().nth(index), arena.mind(index)) else { return };
    let Mind { active, stack, credits, degrees } = mind;
    pen.heading(&format!("MONSTER {index}"));
    pen.pair("active", &active.join(", "), active.last().map_or(TEXT, |state| of_state(state)));
    if arena.kind == Kind::Stack || !stack.is_empty() {
        pen.pair("stack", &if stack.is_empty() { "empty".into() } else { stack.join(", ") }, TEXT);
    }
    pen.bar("energy", monster.energy / 100.0, &format!("{:.0}", monster.energy), DIM);
    if !credits.is_empty() {
        pen.heading("CREDITS");
    }
    let total: u32 = credits.iter().map(|credit| credit.1).sum();
    for (state, held) in credits {
        pen.bar(state, held as f32 / total as f32, &held.to_string(), of_state(state));
    }
    if !degrees.is_empty() {
        pen.heading("DEGREES");
    }
    for (state, degree) in degrees {
        pen.bar(state, degree, &format!("{degree:.2}"), of_state(state));
    }

    pen.heading("LAST TRANSITIONS");
    for transition in arena.census.transitions(index) {
        let change = format!("{} -> {}", transition.from.join("+"), transition.to.join("+"));
        let color = transition.to.first().map_or(TEXT, |state| of_state(state));
        pen.pair(&format!("{:.1} s", transition.seconds), &change, color);
    }
}
