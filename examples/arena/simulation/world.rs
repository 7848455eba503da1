//! The clock and the player: all that monsters can sense.

use std::time::Duration;

use macroquad::math::{Vec2, vec2};

pub const SIZE: Vec2 = vec2(940.0, 720.0);

/// How far a monster sees.
pub const SIGHT: f32 = 170.0;

const PLAYER_SPEED: f32 = 240.0;

pub struct World {
    pub player: Vec2,
    pub time: Duration,
    pub dt: Duration,
    /// The same two in seconds, worked out once for all monsters.
    pub seconds: f32,
    pub dt_seconds: f32,
}

impl World {
    pub fn new() -> Self {
        Self { player: SIZE / 2.0, time: Duration::ZERO, dt: Duration::ZERO, seconds: 0.0, dt_seconds: 0.0 }
    }

    pub fn advance(&mut self, dt: Duration, steering: Vec2) {
        self.time += dt;
        (self.dt, self.dt_seconds, self.seconds) = (dt, dt.as_secs_f32(), self.time.as_secs_f32());
        self.player =
            (self.player + steering.clamp_length_max(1.0) * PLAYER_SPEED * self.dt_seconds).clamp(Vec2::ZERO, SIZE);
    }

    /// The steering of a player who runs a figure of eight, slowly enough to be caught.
    pub fn course(&self) -> Vec2 {
        let angle = self.seconds * 0.3;
        (SIZE / 2.0 + SIZE * 0.35 * vec2(angle.sin(), (2.0 * angle).sin()) - self.player) / 50.0
    }
}
