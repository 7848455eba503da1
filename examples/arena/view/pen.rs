//! Rows of text and bars, from the top of a column down.

use macroquad::prelude::*;

use super::palette::{DIM, TEXT, TROUGH};

/// The built-in font is sharp at this size, and every letter is then as wide as [`LETTER`].
const FONT_SIZE: f32 = 16.0;
const LETTER: f32 = 7.0;
pub const ROW: f32 = 18.0;

pub struct Pen {
    pub left: f32,
    pub top: f32,
    pub width: f32,
}

impl Pen {
    pub fn title(&mut self, text: &str, color: Color) {
        draw_text(text, self.left, self.top + 22.0, 2.0 * FONT_SIZE, color);
        self.top += 32.0;
    }

    pub fn heading(&mut self, text: &str) {
        self.top += 10.0;
        self.write(0.0, text, DIM);
        let used = width_of(text) + LETTER;
        draw_rectangle(self.left + used, self.top + 9.0, self.width - used, 1.0, TROUGH);
        self.top += ROW + 2.0;
    }

    pub fn line(&mut self, text: &str, color: Color) {
        self.write(0.0, text, color);
        self.top += ROW;
    }

    /// A label, and a value at the right edge.
    pub fn pair(&mut self, label: &str, value: &str, color: Color) {
        self.write(self.width - width_of(value), value, color);
        self.line(label, DIM);
    }

    /// A label, a bar that is `share` full, and a value.
    pub fn bar(&mut self, label: &str, share: f32, value: &str, color: Color) {
        let (left, width) = (self.left + 17.0 * LETTER, self.width - 25.0 * LETTER);
        draw_rectangle(left, self.top + 5.0, width, 8.0, TROUGH);
        draw_rectangle(left, self.top + 5.0, (width * share).ceil(), 8.0, color);
        self.write(self.width - width_of(value), value, TEXT);
        self.line(label, color);
    }

    /// Draws a band behind the next row.
    pub fn highlight(&self) {
        draw_rectangle(self.left - 6.0, self.top, self.width + 12.0, ROW, TROUGH);
    }

    /// The rows into which `text` must be cut to fit.
    pub fn wrap(&self, text: &str) -> Vec<String> {
        let letters = (self.width / LETTER).max(1.0) as usize;
        let rows =
            |line: &str| line.chars().collect::<Vec<_>>().chunks(letters).map(String::from_iter).collect::<Vec<_>>();
        text.lines().flat_map(rows).collect()
    }

    fn write(&self, indent: f32, text: &str, color: Color) {
        draw_text(text, (self.left + indent).round(), self.top + 13.0, FONT_SIZE, color);
    }
}

fn width_of(text: &str) -> f32 {
    text.chars().count() as f32 * LETTER
}
