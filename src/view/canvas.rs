//! An Obsidian canvas (JSON Canvas), as SVG whose cards are HTML.

use serde::Deserialize;

use super::host::Host;
use super::html::escape;
use crate::page::html::Host as _;
use crate::page::{Link, LinkStyle};

const MARGIN: f64 = 48.0;
/// A canvas is drawn to fit, but no smaller than this, at which its text can still be read.
const MIN_SCALE: f64 = 0.6;
const FITTING_WIDTH: f64 = 1_100.0;

#[derive(Deserialize)]
struct Canvas {
    #[serde(default)]
    nodes: Vec<Card>,
    #[serde(default)]
    edges: Vec<Arrow>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Card {
    id: String,
    #[serde(rename = "type")]
    kind: String,
    x: f64,
    y: f64,
    width: f64,
    height: f64,
    color: String,
    text: String,
    file: String,
    subpath: String,
    url: String,
    label: String,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Arrow {
    from_node: String,
    from_side: String,
    to_node: String,
    to_side: String,
    to_end: String,
    label: String,
}

/// `None` if the text is no canvas, or an empty one.
pub fn draw(host: &mut Host, text: &str) -> Option<String> {
    let Canvas { mut nodes, edges } = serde_json::from_str(text).ok()?;
    let least = |of: fn(&Card) -> f64| nodes.iter().map(of).reduce(f64::min);
    let left = least(|card| card.x)? - MARGIN;
    let top = least(|card| card.y)? - MARGIN;
    let width = MARGIN - least(|card| -card.x - card.width)? - left;
    let height = MARGIN - least(|card| -card.y - card.height)? - top;
    let scale = (FITTING_WIDTH / width).clamp(MIN_SCALE, 1.0);

    // Groups lie below the cards in them.
    nodes.sort_by_key(|card| card.kind != "group");
    let by_id: rustc_hash::FxHashMap<&str, &Card> =
        nodes.iter().map(|card| (card.id.as_str(), card)).collect();
    let mut svg: String = nodes.iter().map(|card| card.draw(host)).collect();
    for arrow in &edges {
        if let (Some(from), Some(to)) = (by_id.get(&*arrow.from_node), by_id.get(&*arrow.to_node)) {
            svg += &arrow.draw(from, to);
        }
    }
    Some(format!(
        "<figure class=\"canvas\" tabindex=\"0\" aria-label=\"Canvas\">\
         <svg viewBox=\"{left} {top} {width} {height}\" width=\"{:.0}\" height=\"{:.0}\">{svg}</svg></figure>",
        width * scale,
        height * scale
    ))
}

impl Card {
    fn draw(&self, host: &mut Host) -> String {
        let Self {
            x,
            y,
            width,
            height,
            ..
        } = self;
        let place = format!("x=\"{x}\" y=\"{y}\" width=\"{width}\" height=\"{height}\"");
        let color = escape(&self.color);
        let html = match self.kind.as_str() {
            "group" => {
                return format!(
                    "<rect {place} rx=\"12\" data-color=\"{color}\"/><text x=\"{x}\" y=\"{}\">{}</text>",
                    y - 10.0,
                    escape(&self.label)
                );
            }
            "file" => {
                let link = Link {
                    style: LinkStyle::Wiki,
                    target: self.file.clone(),
                    fragment: self.subpath.strip_prefix('#').map(str::to_owned),
                    ..Link::to("")
                };
                host.embed(&link, "")
            }
            "link" => host.link(&Link::to(&self.url)).around(&escape(&self.url)),
            _ => host.inline(&self.text),
        };
        format!(
            "<foreignObject {place}><article class=\"card prose\" tabindex=\"0\" data-color=\"{color}\">{html}</article></foreignObject>"
        )
    }

    /// The middle of a side, and the direction away from the card. With no side named, it is the one that faces `other`.
    fn port(&self, side: &str, other: &Self) -> ([f64; 2], [f64; 2]) {
        let (across, down) = (other.x - self.x, other.y - self.y);
        let [dx, dy] = match side {
            "top" => [0.0, -1.0],
            "bottom" => [0.0, 1.0],
            "left" => [-1.0, 0.0],
            "right" => [1.0, 0.0],
            _ if across.abs() > down.abs() => [across.signum(), 0.0],
            _ => [0.0, down.signum()],
        };
        let x = self.x + self.width * (1.0 + dx) / 2.0;
        let y = self.y + self.height * (1.0 + dy) / 2.0;
        ([x, y], [dx, dy])
    }
}

impl Arrow {
    fn draw(&self, from: &Card, to: &Card) -> String {
        let ([x1, y1], [dx1, dy1]) = from.port(&self.from_side, to);
        let ([x2, y2], [dx2, dy2]) = to.port(&self.to_side, from);
        let reach = ((x2 - x1).hypot(y2 - y1) / 2.0).min(120.0);
        let mut svg = format!(
            "<path d=\"M{x1} {y1}C{} {} {} {} {x2} {y2}\"/>",
            x1 + dx1 * reach,
            y1 + dy1 * reach,
            x2 + dx2 * reach,
            y2 + dy2 * reach
        );
        if self.to_end != "none" {
            svg += &format!(
                "<path class=\"head\" d=\"M{x2} {y2}l{} {}l{} {}z\"/>",
                dx2 * 14.0 + dy2 * 7.0,
                dy2 * 14.0 + dx2 * 7.0,
                -dy2 * 14.0,
                -dx2 * 14.0
            );
        }
        svg + &format!(
            "<text class=\"label\" x=\"{}\" y=\"{}\">{}</text>",
            (x1 + x2) / 2.0,
            (y1 + y2) / 2.0 - 8.0,
            escape(&self.label)
        )
    }
}
