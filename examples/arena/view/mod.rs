//! The window: keys and clicks in, pictures out.

mod field;
mod notice;
mod palette;
mod panel;
mod pen;

use std::time::Duration;

use macroquad::prelude::*;

use self::field::Field;
use self::panel::Timing;
use crate::options::Options;
use crate::simulation::{Arena, Kind, SIZE};

/// A slower frame slows the game down, so that monsters do not leap.
const LONGEST_TICK: f32 = 0.1;

const KIND_KEYS: [[KeyCode; 2]; Kind::ALL.len()] = {
    use KeyCode::*;
    [[Key1, Kp1], [Key2, Kp2], [Key3, Kp3], [Key4, Kp4], [Key5, Kp5], [Key6, Kp6]]
};

pub fn run(options: &Options) -> Result<(), String> {
    if cfg!(target_os = "linux") && std::env::var_os("DISPLAY").is_none() {
        return Err("there is no display to open a window on; try `--headless`".into());
    }
    let window = Conf {
        window_title: "Arena".into(),
        window_width: (SIZE.x + panel::WIDTH) as i32,
        window_height: SIZE.y as i32,
        ..Conf::default()
    };
    let arena = Arena::new(options.agents, &options.machines, Kind::Deterministic, false);
    macroquad::Window::from_config(window, play(arena, options.agents));
    Ok(())
}

async fn play(mut arena: Arena, agents: usize) {
    let (field, mut timing, mut selected) = (Field::new(agents), Timing::default(), None);
    while !is_key_pressed(KeyCode::Escape) {
        obey_keys(&mut arena);
        if is_mouse_button_pressed(MouseButton::Left) {
            selected = field.pick(&arena, mouse_position().into());
        }
        arena.tick(Duration::from_secs_f32(get_frame_time().clamp(0.0, LONGEST_TICK)), steering());
        timing.add(arena.ai_time, get_frame_time());

        clear_background(palette::PANEL);
        field.draw(&arena, selected);
        panel::draw(&arena, agents, &timing, selected);
        notice::draw(&arena);
        next_frame().await;
    }
}

fn obey_keys(arena: &mut Arena) {
    if let Some(index) = KIND_KEYS.iter().position(|keys| keys.iter().copied().any(is_key_pressed)) {
        arena.switch(Kind::ALL[index], arena.wants_xml);
    }
    if is_key_pressed(KeyCode::X) {
        arena.switch(arena.kind, !arena.wants_xml);
    }
    if is_key_pressed(KeyCode::R) {
        arena.restart();
    }
}

fn steering() -> Vec2 {
    let axis = |less, more| f32::from(is_key_down(more)) - f32::from(is_key_down(less));
    vec2(axis(KeyCode::Left, KeyCode::Right), axis(KeyCode::Up, KeyCode::Down))
}
