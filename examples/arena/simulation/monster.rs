//! A monster's body: what it senses and what it can do. Inline and XML machines drive the same one.

use std::f32::consts::TAU;
use std::time::Duration;

use fsm_runtime::Stream;
use fsm_runtime::rand::RngExt;
use macroquad::math::{Vec2, vec2};

use super::{SIGHT, SIZE, World};

/// How near a monster has to be to strike.
const REACH: f32 = 85.0;

#[derive(Clone, Debug, Default)]
pub struct Monster {
    pub position: Vec2,
    /// Of length one.
    pub heading: Vec2,
    speed: f32,
    /// From 0 to 100.
    pub energy: f32,
    /// From when its energy runs out until it is full again.
    pub is_exhausted: bool,
    /// From 0 to 1, and fixed: what makes each monster a little different.
    temper: f32,
    /// The seconds for which it has been changing colour, changing shape and jumping.
    pub tint: f32,
    pub morph: f32,
    pub flight: f32,
    /// From 1, when it has just roared, down to 0.
    pub echo: f32,
}

/// Senses.
impl Monster {
    pub fn distance(&self, world: &World) -> f32 {
        self.position.distance(world.player)
    }

    pub fn sees_player(&self, world: &World) -> bool {
        self.position.distance_squared(world.player) < SIGHT * SIGHT
    }

    pub fn reaches_player(&self, world: &World) -> bool {
        self.position.distance_squared(world.player) < REACH * REACH
    }

    pub fn fancies_shape(&self, world: &World) -> bool {
        self.is_in_the_mood(world, 0.37)
    }

    pub fn fancies_jump(&self, world: &World) -> bool {
        self.is_in_the_mood(world, 0.23)
    }

    fn is_in_the_mood(&self, world: &World, swings_per_second: f32) -> bool {
        ((world.seconds + self.temper * 100.0) * swings_per_second) as i32 & 1 == 1
    }

    /// No two are alike, so the monsters do not all think in one frame.
    pub fn reaction_time(&self) -> Duration {
        Duration::from_secs_f32(0.25 + 0.25 * self.temper)
    }
}

/// Deeds.
impl Monster {
    pub fn wander(&mut self, world: &World) {
        self.turn((self.temper - 0.5) * 1.2 * world.dt_seconds);
        self.speed = 35.0;
    }

    pub fn look_around(&mut self, world: &World) {
        self.turn((self.temper - 0.5) * 2.0 * world.dt_seconds);
        self.speed = 12.0;
    }

    pub fn chase(&mut self, world: &World) {
        self.close_in(world, 26.0 + 50.0 * self.temper, 95.0);
    }

    pub fn strike(&mut self, world: &World) {
        self.close_in(world, 24.0 + 45.0 * self.temper, 130.0);
    }

    /// The bolder ones creep into reach.
    pub fn cast(&mut self, world: &World) {
        self.close_in(world, 40.0 + 115.0 * self.temper, 45.0);
    }

    pub fn circle(&mut self, world: &World) {
        let excess = self.face_player(world) - (90.0 + 50.0 * self.temper);
        self.heading = (self.heading.perp() + self.heading * excess / 30.0).normalize();
        self.speed = 130.0;
    }

    pub fn flee(&mut self, world: &World) {
        self.face_player(world);
        (self.heading, self.speed) = (-self.heading, 90.0);
    }

    pub fn recover(&mut self, world: &World) {
        self.energy += 25.0 * world.dt_seconds;
        self.speed = 0.0;
    }

    pub fn roar(&mut self) {
        self.echo = 1.0;
    }

    pub fn change_color(&mut self, world: &World) {
        self.tint += world.dt_seconds;
    }

    pub fn change_shape(&mut self, world: &World) {
        self.morph += world.dt_seconds;
    }

    pub fn bounce(&mut self, world: &World) {
        self.flight += world.dt_seconds;
        self.speed = 0.0;
    }

    fn close_in(&mut self, world: &World, range: f32, top_speed: f32) {
        self.speed = ((self.face_player(world) - range) * 5.0).clamp(-top_speed, top_speed);
    }

    /// Gives the distance.
    fn face_player(&mut self, world: &World) -> f32 {
        let distance = self.distance(world);
        if distance > 0.01 {
            self.heading = (world.player - self.position) / distance;
        }
        distance
    }

    /// Only for small angles.
    fn turn(&mut self, angle: f32) {
        self.heading += self.heading.perp() * angle;
    }
}

impl Monster {
    pub fn random(random: &mut Stream) -> Self {
        Self {
            position: SIZE * vec2(random.random(), random.random()),
            heading: Vec2::from_angle(random.random_range(0.0..TAU)),
            energy: random.random_range(10.0..100.0),
            temper: random.random(),
            ..Self::default()
        }
    }

    /// The same monster, in the middle of nothing.
    pub fn at_ease(&self) -> Self {
        Self { speed: 0.0, tint: 0.0, morph: 0.0, flight: 0.0, echo: 0.0, ..*self }
    }

    /// Moves, bounces off the walls and tires.
    pub fn advance(&mut self, world: &World) {
        let free = self.position + self.heading * self.speed * world.dt_seconds;
        self.position = free.clamp(Vec2::ZERO, SIZE);
        self.heading = Vec2::select(self.position.cmpeq(free), self.heading, -self.heading).normalize();
        let gain = if self.is_exhausted { 8.0 } else { -2.0 - 0.08 * self.speed.abs() };
        self.energy = (self.energy + gain * world.dt_seconds).clamp(0.0, 100.0);
        self.is_exhausted = if self.is_exhausted { self.energy < 100.0 } else { self.energy == 0.0 };
        self.echo = (self.echo - 2.5 * world.dt_seconds).max(0.0);
    }
}
