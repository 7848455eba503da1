//! An error or a reload, in a box at the foot of the field.

use std::time::Duration;

use macroquad::prelude::*;

use super::palette::{ALARM, TEXT, TROUGH};
use super::panel::{self, MARGIN};
use super::pen::{Pen, ROW};
use crate::simulation::Arena;

const NEWS_TIME: Duration = Duration::from_secs(3);
const MAX_ROWS: usize = 12;

pub fn draw(arena: &Arena) {
    let news = arena.news.as_ref().filter(|(time, _)| arena.world.time < *time + NEWS_TIME);
    let (text, color) = match (arena.error(), news) {
        (Some(error), _) => {
            (format!("{error}\nThe last good machine keeps running. Save the file to try again."), ALARM)
        }
        (None, Some((_, news))) => (news.clone(), TROUGH),
        (None, None) => return,
    };
    let mut pen = Pen { left: 2.0 * MARGIN, top: 0.0, width: screen_width() - panel::WIDTH - 4.0 * MARGIN };
    let mut rows = pen.wrap(&text);
    if rows.len() > MAX_ROWS {
        rows.splice(MAX_ROWS - 2..rows.len() - 1, ["...".into()]);
    }
    let height = rows.len() as f32 * ROW;
    pen.top = (screen_height() - 2.0 * MARGIN - height).round();
    draw_rectangle(MARGIN, pen.top - MARGIN / 2.0, pen.width + 2.0 * MARGIN, height + MARGIN, color);
    rows.iter().for_each(|row| pen.line(row, TEXT));
}
