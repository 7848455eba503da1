//! Colours.

use macroquad::color::{Color, hsl_to_rgb};

pub const FLOOR: Color = Color::from_hex(0x12161f);
pub const GRID: Color = Color::from_hex(0x1a202c);
pub const PANEL: Color = Color::from_hex(0x1d2330);
pub const TROUGH: Color = Color::from_hex(0x2c3547);
pub const TEXT: Color = Color::from_hex(0xe8ecf4);
pub const DIM: Color = Color::from_hex(0x8d99b0);
pub const ACCENT: Color = Color::from_hex(0x7fd6ff);
pub const ALARM: Color = Color::from_hex(0x6e1f2a);

/// One colour for a state in either spelling, `PhysicalAttack` or `PHYSICAL_ATTACK`.
pub fn of_state(state: &str) -> Color {
    let name = state.replace('_', "").to_lowercase();
    Color::from_hex(match &*name {
        "spawn" | "roaming" | "movement" => 0x5fd38d,
        "waiting" | "jump" => 0xf5cf5b,
        "attacking" | "physicalattack" => 0xff5f6d,
        "attacking2" | "fleeing" | "shape" => 0x4fc8f0,
        "magicattack" | "color" => 0xb48cff,
        "stopped" | "resting" => 0x76829b,
        // A state that someone has added to a file.
        _ => {
            let hash = name.bytes().fold(0u8, |hash, byte| hash.wrapping_mul(31).wrapping_add(byte));
            return hsl_to_rgb(f32::from(hash) / 256.0, 0.8, 0.65);
        }
    })
}
