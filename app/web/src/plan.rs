//! The stage seen from above: a disc of radius 1 with the head in the middle, facing up.

use cavatina_song::Position;

/// The distance at the edge of the disc.
pub const EDGE_METRES: f32 = 8.0;
/// The radius of the nearest place, just outside the drawn head.
const NEAREST_RADIUS: f32 = 0.24;

/// `x` runs to the right and `y` down, as on the screen.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Point {
    pub x: f32,
    pub y: f32,
}

/// From 0 at the nearest place to 1 at the edge. Each doubling of distance is an equal step, as it is to the ear.
pub fn farness(metres: f32) -> f32 {
    (metres / Position::NEAREST_METRES).log(EDGE_METRES / Position::NEAREST_METRES).min(1.0)
}

pub fn metres(farness: f32) -> f32 {
    Position::NEAREST_METRES * (EDGE_METRES / Position::NEAREST_METRES).powf(farness.clamp(0.0, 1.0))
}

pub fn radius(metres: f32) -> f32 {
    NEAREST_RADIUS + (1.0 - NEAREST_RADIUS) * farness(metres)
}

pub fn point(position: Position) -> Point {
    let (left, forward) = position.azimuth().to_radians().sin_cos();
    let radius = radius(position.distance());
    Point { x: -left * radius, y: -forward * radius }
}

/// The nearest place on the stage to `point`, at the elevation of `from`.
pub fn dragged(from: Position, Point { x, y }: Point) -> Option<Position> {
    let farness = (x.hypot(y) - NEAREST_RADIUS) / (1.0 - NEAREST_RADIUS);
    Position::new((-x).atan2(-y).to_degrees(), from.elevation(), metres(farness))
}

/// Where a key, named as in a keyboard event, takes a part. `None` for a key that means nothing here.
pub fn nudged(from: Position, key: &str, large: bool) -> Option<Position> {
    let steps = if large { 6.0 } else { 1.0 };
    let (turn, rise, recede) = match key {
        "ArrowLeft" => (5.0, 0.0, 0.0),
        "ArrowRight" => (-5.0, 0.0, 0.0),
        "ArrowUp" => (0.0, 0.0, 0.03),
        "ArrowDown" => (0.0, 0.0, -0.03),
        "PageUp" => (0.0, 5.0, 0.0),
        "PageDown" => (0.0, -5.0, 0.0),
        "Home" => return Some(Position::FRONT),
        _ => return None,
    };
    let distance = metres(farness(from.distance()) + recede * steps);
    Position::new(from.azimuth() + turn * steps, from.elevation() + rise * steps, distance)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_left_of_the_screen_is_the_left_ear() {
        let left = dragged(Position::FRONT, Point { x: -0.5, y: 0.0 }).unwrap();
        assert!((left.azimuth() - 90.0).abs() < 1e-3);
        assert!(point(Position::FRONT).y < 0.0);
    }

    #[test]
    fn a_part_dropped_where_it_is_drawn_stays_there() {
        let place = Position::new(-130.0, 25.0, 3.0).unwrap();
        let dropped = dragged(place, point(place)).unwrap();
        assert!((dropped.azimuth() + 130.0).abs() < 1e-3 && (dropped.distance() - 3.0).abs() < 1e-3);
        assert_eq!(dropped.elevation(), 25.0);
    }

    #[test]
    fn a_part_stays_outside_the_head_and_inside_the_disc() {
        let distance = |x| dragged(Position::FRONT, Point { x, y: 0.0 }).unwrap().distance();
        assert_eq!([distance(0.0), distance(40.0)], [Position::NEAREST_METRES, EDGE_METRES]);
    }
}
