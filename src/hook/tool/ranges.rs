//! Which lines of a file come out of a pipeline, such as `tail -n +40 a.py | head -n 20`.

use crate::base::Lines;

/// Each stage is a program with its arguments. `None` for what may be any lines.
pub fn shown<'a>(stages: impl Iterator<Item = (String, &'a [String])>) -> Option<Vec<Lines>> {
    let mut shown: Option<Vec<Lines>> = None;
    for (program, arguments) in stages {
        if matches!(program.as_str(), "cat" | "nl" | "bat" | "blame") {
            continue;
        }
        let input = match shown.as_deref() {
            None => Lines::new(1, u32::MAX),
            Some(&[only]) => only,
            Some(_) => break,
        };
        let Some(selected) = selected(&program, arguments) else {
            break;
        };
        let in_file = |line: u32| line.saturating_add(input.first - 1).min(input.last);
        let moved = |lines: Lines| Lines::new(in_file(lines.first.max(1)), in_file(lines.last));
        shown = Some(selected.into_iter().map(moved).collect());
    }
    shown
}

/// The lines of its input that a program prints.
fn selected(program: &str, arguments: &[String]) -> Option<Vec<Lines>> {
    let mut values = arguments
        .iter()
        .map(|word| word.trim_start_matches(['-', 'n']));
    match program {
        // It counts bytes.
        "head" if arguments.iter().any(|word| word.starts_with("-c")) => None,
        "head" => {
            let count = values.find_map(|value| value.parse().ok());
            Some(vec![Lines::new(1, count.unwrap_or(10))])
        }
        "tail" => {
            let first = values.find_map(|value| value.strip_prefix('+')?.parse().ok())?;
            Some(vec![Lines::new(first, u32::MAX)])
        }
        "sed" => {
            let scripts = arguments.iter().flat_map(|word| word.split(';'));
            let ranges: Vec<Lines> = scripts.filter_map(printed_by_sed).collect();
            (!ranges.is_empty()).then_some(ranges)
        }
        _ => None,
    }
}

/// Of `10p`, `10,40p`, `10,+30p` and `10,$p`.
fn printed_by_sed(script: &str) -> Option<Lines> {
    let range = script.trim().strip_suffix('p')?;
    let (first, last) = range.split_once(',').unwrap_or((range, range));
    let first: u32 = first.parse().ok()?;
    let last = match last.strip_prefix('+') {
        Some(count) => first.saturating_add(count.parse().ok()?),
        None if last == "$" => u32::MAX,
        None => last.parse().ok()?,
    };
    Some(Lines::new(first, last))
}
