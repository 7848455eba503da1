//! The floor, the monsters and the player.

use macroquad::color::hsl_to_rgb;
use macroquad::prelude::*;

use super::{palette, panel};
use crate::simulation::{Arena, Monster, SIGHT, SIZE};

/// Monsters smaller than this are plain dots.
const DETAILED_RADIUS: f32 = 4.0;

pub struct Field {
    disc: Texture2D,
    radius: f32,
}

/// Pixels to a unit of the arena, which fills what the panel leaves of the window.
fn scale() -> f32 {
    (vec2(screen_width() - panel::WIDTH, screen_height()) / SIZE).min_element().max(0.01)
}

impl Field {
    pub fn new(agents: usize) -> Self {
        Self { disc: disc(), radius: (140.0 / (agents as f32).sqrt()).clamp(0.8, 8.0) }
    }

    pub fn pick(&self, arena: &Arena, pixel: Vec2) -> Option<usize> {
        arena.monster_at(pixel / scale(), self.radius + 12.0)
    }

    pub fn draw(&self, arena: &Arena, selected: Option<usize>) {
        let (scale, player) = (scale(), arena.world.player);
        // The camera's rectangle is upside down on the screen.
        let view = vec2(screen_width(), screen_height()) / scale;
        set_camera(&Camera2D::from_display_rect(Rect::new(0.0, view.y, view.x, -view.y)));
        draw_floor(player);
        let colors: Vec<Vec<_>> =
            arena.census.sets().map(|states| states.iter().copied().map(palette::of_state).collect()).collect();
        for (index, monster) in arena.monsters().enumerate() {
            self.draw_monster(monster, &colors[arena.census.set_of(index)]);
        }
        self.blot(player, Vec2::splat(17.0), WHITE.with_alpha(0.2));
        self.blot(player, Vec2::splat(12.0), WHITE);
        if let Some(monster) = selected.and_then(|index| arena.monsters().nth(index)) {
            draw_poly_lines(monster.position.x, monster.position.y, 40, self.radius + 6.0, 0.0, 2.5, WHITE);
        }
        set_default_camera();
    }

    /// The body has the colour of the first active state, and the eye that of a second.
    fn draw_monster(&self, monster: &Monster, colors: &[Color]) {
        let mut color = colors.first().copied().unwrap_or(palette::DIM);
        if monster.tint > 0.0 {
            color = hsl_to_rgb(0.8 + 0.1 * (monster.tint * 5.0).sin(), 0.9, 0.72);
        }
        if self.radius < DETAILED_RADIUS {
            return self.blot(monster.position, Vec2::splat(self.radius), color);
        }
        let (radius, stretch) = (Vec2::splat(self.radius), 0.35 * (monster.morph * 8.0).sin());
        let centre = monster.position - Vec2::Y * (monster.flight * 6.0).sin().abs() * 2.5 * self.radius;
        self.blot(monster.position + Vec2::Y * 0.7 * self.radius, radius * vec2(1.0, 0.55), BLACK.with_alpha(0.45));
        if monster.echo > 0.0 {
            self.blot(centre, radius * (3.0 - 2.0 * monster.echo), color.with_alpha(0.4 * monster.echo));
        }
        self.blot(centre, radius * vec2(1.0 + stretch, 1.0 - stretch), color);
        let eye = centre + monster.heading * 0.4 * self.radius;
        self.blot(eye, radius * 0.48, colors.get(1).copied().unwrap_or(WHITE));
        self.blot(eye + monster.heading * 0.15 * self.radius, radius * 0.26, palette::FLOOR);
    }

    /// An ellipse, as four vertices.
    fn blot(&self, centre: Vec2, radii: Vec2, color: Color) {
        let (corner, dest_size) = (centre - radii, Some(2.0 * radii));
        draw_texture_ex(&self.disc, corner.x, corner.y, color, DrawTextureParams { dest_size, ..Default::default() });
    }
}

fn draw_floor(player: Vec2) {
    draw_rectangle(0.0, 0.0, SIZE.x, SIZE.y, palette::FLOOR);
    for at in (30..SIZE.x as u32).step_by(40).map(|at| at as f32) {
        draw_rectangle(at, 0.0, 1.0, SIZE.y, palette::GRID);
        draw_rectangle(0.0, at.min(SIZE.y), SIZE.x, 1.0, palette::GRID);
    }
    draw_poly(player.x, player.y, 96, SIGHT, 0.0, WHITE.with_alpha(0.04));
    draw_poly_lines(player.x, player.y, 96, SIGHT, 0.0, 1.5, WHITE.with_alpha(0.12));
}

/// A white disc with a soft edge.
fn disc() -> Texture2D {
    const SIDE: u16 = 32;
    let radius = f32::from(SIDE) / 2.0;
    let pixels = (0..SIDE * SIDE).flat_map(|pixel| {
        let from_centre = vec2(f32::from(pixel % SIDE), f32::from(pixel / SIDE)) + 0.5 - radius;
        [255, 255, 255, ((radius - from_centre.length()) * 128.0) as u8]
    });
    Texture2D::from_rgba8(SIDE, SIDE, &pixels.collect::<Vec<_>>())
}
