//! The map: the parts of one folder, one a row, with an arrow from each to those that it uses.
//!
//! A part is a file, a page or a whole subfolder, so a map stays short however large the project is. Its names are
//! ordinary text beside the drawing, and keep their size on any screen.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use rustc_hash::FxHashMap;

use super::address::Address;
use super::context::View;
use super::frame::Screen;
use super::html::{escape, folded_list, list, quiet, section};
use super::parts;
use crate::analysis::Component;
use crate::base::RelPath;
use crate::base::text::count;

const MAX_ROWS: usize = 24;
/// Besides the heaviest arrow from each part and to each, this many of the heaviest are drawn. The others come when a part is pointed at.
const HEAVY_ARROWS: usize = 10;
const MAX_OTHERS: usize = 300;
/// As in the style sheet.
const ROW_HEIGHT: usize = 34;
const WIDTH: usize = 200;

/// The parts of a folder, by their names in it.
#[derive(Default)]
struct Ties<'a> {
    /// How many files each has.
    sizes: FxHashMap<&'a str, usize>,
    /// How many names the first uses of the second, or how many of its pages link there.
    weights: FxHashMap<(&'a str, &'a str), usize>,
}

impl<'a> Ties<'a> {
    fn of(view: &'a View, folder: &RelPath, is_code: bool) -> Self {
        let part = |path: &'a RelPath| path.below(folder)?.split('/').next();
        let mut ties = Self::default();
        let mut tie = |from: &'a RelPath, to: &'a RelPath, weight: usize| {
            if let (Some(from), Some(to)) = (part(from), part(to))
                && from != to
            {
                *ties.weights.entry((from, to)).or_default() += weight;
            }
        };
        let mut files: Vec<&RelPath> = Vec::new();
        if is_code {
            let components = view.components().within(folder);
            files.extend(components.flat_map(|it| &it.files).map(|(path, _)| path));
            for &file in &files {
                for (used, names) in view.graph().uses(file) {
                    tie(file, used, names.len().max(1));
                }
            }
        } else {
            let pages = view.project.pages_in(folder).map(|file| &file.path);
            files.extend(pages.filter(|path| !view.project.layout.is_reserved(path)));
            for &file in &files {
                for from in view.backlinks().linking_to(file) {
                    tie(from, file, 1);
                }
            }
        }
        for name in files.into_iter().filter_map(part) {
            *ties.sizes.entry(name).or_default() += 1;
        }
        let sizes = &ties.sizes;
        ties.weights
            .retain(|(from, to), _| sizes.contains_key(from) && sizes.contains_key(to));
        ties
    }

    /// The parts that are drawn, with those that only use others first; and the rest.
    fn rows(&self) -> (Vec<&'a str>, Vec<&'a str>) {
        let mut totals: FxHashMap<&str, (usize, usize)> = FxHashMap::default();
        for (&(from, to), weight) in &self.weights {
            totals.entry(from).or_default().0 += weight;
            totals.entry(to).or_default().1 += weight;
        }
        let total = |name: &str| totals.get(name).copied().unwrap_or_default();
        let mut rows: Vec<&str> = self.sizes.keys().copied().collect();
        rows.sort_by_cached_key(|&name| {
            (
                Reverse((total(name).0 + total(name).1, self.sizes[name])),
                name,
            )
        });
        let others = rows.split_off(rows.len().min(MAX_ROWS));
        rows.sort_by_key(|name| match total(name) {
            (0, 0) => usize::MAX,
            (uses, used) => used * 1_000 / (uses + used),
        });
        (rows, others)
    }
}

pub fn show(view: &View, asked: &RelPath) -> Screen {
    let (folder, mut body) = draw(view, asked);
    if asked.is_root() && has_code(view, asked) {
        body += &section("Other maps", &list("chips", other_maps(view, &folder)));
    }
    let title = if folder.is_root() {
        "Map".to_owned()
    } else {
        format!("Map of {folder}/")
    };
    let mut screen = Screen::new(&title, body);
    screen.is_wide = true;
    let mut around: Vec<RelPath> = asked.ancestors().collect();
    around.reverse();
    for outer in around {
        let label = if outer.is_root() { "Map" } else { outer.name() };
        screen.trail += &view.link(&Address::Map(outer.clone()), label);
    }
    screen
}

/// The map of the whole project, to stand within a page.
pub fn figure(view: &View) -> String {
    let (_, html) = draw(view, &RelPath::root());
    html
}

fn has_code(view: &View, folder: &RelPath) -> bool {
    view.components().within(folder).next().is_some()
}

/// It draws the first folder in which there is more than one part, and returns that too.
fn draw(view: &View, asked: &RelPath) -> (RelPath, String) {
    let is_code = has_code(view, asked);
    let mut folder = if is_code && asked.is_root() {
        view.about().main_folder.clone()
    } else {
        asked.clone()
    };
    let mut ties = Ties::of(view, &folder, is_code);
    while let [only] = ties.sizes.keys().collect::<Vec<_>>()[..]
        && !view.is_file(&folder.child(only))
    {
        folder = folder.child(only);
        ties = Ties::of(view, &folder, is_code);
    }
    let (rows, others) = ties.rows();
    let (noun, verb) = if is_code {
        ("file", "uses")
    } else {
        ("page", "links to")
    };

    let mut summary = format!(
        "{} in {}.",
        count(ties.sizes.values().sum(), noun),
        count(ties.sizes.len(), "part")
    );
    if !others.is_empty() {
        let rest = match others.len() {
            1 => "one is".to_owned(),
            number => format!("{number} are"),
        };
        summary += &format!(
            " The {} with the most ties are drawn, and the other {rest} listed below.",
            rows.len()
        );
    }
    summary += &format!(
        " An arrow leads from a part to one that it {verb}; the thicker, the more. Only the main ones are drawn: point at a part, or move to it with Tab, to see all of its own: blue to what it {verb}, green from what {verb} it."
    );
    let items = rows
        .iter()
        .map(|name| row(view, &folder.child(name), ties.sizes[name], noun));
    let mut body = format!(
        "<p class=\"quiet\">{summary}</p><div class=\"map\">{}{}</div>",
        arrows(&ties, &rows, verb),
        list("plain", items)
    );
    let mut links: Vec<String> = others
        .iter()
        .take(MAX_OTHERS)
        .map(|name| parts::name(view, &folder.child(name)))
        .collect();
    if others.len() > MAX_OTHERS {
        links.insert(
            0,
            view.link(
                &Address::folder(&folder),
                &format!("All {}", ties.sizes.len()),
            ),
        );
    }
    body += &section("Other parts", &folded_list("chips", links, 40));
    (folder, body)
}

/// Of the code beside the main folder, and of the wiki's pages.
fn other_maps(view: &View, main: &RelPath) -> Vec<String> {
    let mut folders: Vec<RelPath> = Vec::new();
    for component in view.components().by_folder.values() {
        let own = std::iter::once(component.folder.clone());
        let beside = own
            .chain(component.folder.ancestors())
            .take_while(|it| !main.is_within(it));
        folders.extend(beside.last().filter(|it| !it.is_within(main)));
    }
    let wiki = &view.project.layout.wiki;
    if !wiki.is_root()
        && view
            .project
            .content_pages()
            .any(|it| it.page.has_written_text())
    {
        folders.push(wiki.clone());
    }
    folders.dedup();
    folders
        .iter()
        .map(|it| view.link(&Address::Map(it.clone()), &format!("{it}/")))
        .collect()
}

fn row(view: &View, path: &RelPath, size: usize, noun: &str) -> String {
    let mut name = parts::name(view, path);
    let mut about = parts::describe(view, path);
    if !view.is_file(path) {
        // Of a folder of pages, it would only be their number again.
        if !has_code(view, path) {
            about.clear();
        }
        let open = view.link(
            &Address::Map(path.clone()),
            &format!("Open {}", count(size, noun)),
        );
        name += &format!(" <span class=\"from\">{open}</span>");
    }
    format!("<span class=\"name\">{name}</span><span class=\"about\">{about}</span>")
}

fn arrows(ties: &Ties, rows: &[&str], verb: &str) -> String {
    let weight_of = |from: usize, to: usize| ties.weights.get(&(rows[from], rows[to])).copied();
    let places = || 0..rows.len();
    let all = places().flat_map(|from| places().filter_map(move |to| weight_of(from, to)));
    let mut weights: Vec<usize> = all.collect();
    weights.sort_by_key(|&weight| Reverse(weight));
    let heaviest = weights.first().copied().unwrap_or(1) as f64;
    let light = weights.get(HEAVY_ARROWS).copied().unwrap_or(0);
    let heaviest_users: Vec<Option<usize>> = places()
        .map(|to| places().max_by_key(|&from| weight_of(from, to)))
        .collect();
    let mut svg = String::new();
    for (from, from_name) in rows.iter().enumerate() {
        let target = |to: usize| Some((weight_of(from, to)?, to));
        let mut targets: Vec<(usize, usize)> = places().filter_map(target).collect();
        targets.sort_by_key(|&(weight, _)| Reverse(weight));
        for (rank, (weight, to)) in targets.into_iter().enumerate() {
            // An arrow leaves a row below the place where others arrive.
            let (start, end) = (from * ROW_HEIGHT + 23, to * ROW_HEIGHT + 11);
            let reach = (from.abs_diff(to) as f64 / rows.len() as f64).sqrt();
            let bend = WIDTH as f64 * (0.9 - 1.15 * reach);
            svg += &format!(
                "<g data-from=\"{from}\" data-to=\"{to}\" class=\"{}\"><title>{} {verb} {} ({weight})</title>\
                 <path d=\"M{WIDTH} {start}C{bend:.0} {start} {bend:.0} {end} {} {end}\" stroke-width=\"{:.1}\"/>\
                 <path class=\"head\" d=\"M{WIDTH} {end}l-13 -5v10z\"/></g>",
                if rank == 0 || weight > light || heaviest_users[to] == Some(from) {
                    "major"
                } else {
                    "minor"
                },
                escape(from_name),
                escape(rows[to]),
                WIDTH - 12,
                0.6 + 4.0 * (weight as f64 / heaviest).sqrt()
            );
        }
    }
    let height = rows.len() * ROW_HEIGHT;
    format!(
        "<svg role=\"img\" aria-label=\"Which part {verb} which\" viewBox=\"0 0 {WIDTH} {height}\" height=\"{height}\" \
         preserveAspectRatio=\"none\">{svg}</svg>"
    )
}

/// The components that one uses and that use it, each with the number of names.
pub fn neighbours(view: &View, component: &Component) -> String {
    let graph = view.graph();
    let mut used: BTreeMap<&str, usize> = BTreeMap::new();
    let mut users: BTreeMap<&str, usize> = BTreeMap::new();
    for (file, _) in &component.files {
        for (other, names) in graph.uses(file) {
            *used.entry(other.folder_str()).or_default() += names.len().max(1);
        }
        for other in graph.users(file) {
            let names = graph
                .names_used(other, file)
                .map_or(1, |names| names.len().max(1));
            *users.entry(other.folder_str()).or_default() += names;
        }
    }
    let chips = |weights: BTreeMap<&str, usize>| {
        let mut weights: Vec<_> = weights.into_iter().collect();
        weights.sort_by_key(|&(_, weight)| Reverse(weight));
        let chip = |(folder, weight): (&str, usize)| {
            let other = view
                .components()
                .by_folder
                .get(folder)
                .filter(|it| it.folder != component.folder)?;
            let link = view.link(
                &Address::File(other.page.clone()),
                &format!("{}/", other.folder),
            );
            Some(format!("{link} {}", quiet(&count(weight, "name"))))
        };
        folded_list("chips", weights.into_iter().filter_map(chip).collect(), 12)
    };
    let map = view.link(
        &Address::Map(component.folder.clone()),
        "Map of this folder",
    );
    format!("<p class=\"actions\">{map}</p>")
        + &section("Uses", &chips(used))
        + &section("Used by", &chips(users))
}
