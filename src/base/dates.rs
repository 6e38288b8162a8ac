//! Days as people write them, read as `YYYY-MM-DD`, which sorts as text.

use std::ops::Range;
use std::sync::LazyLock;

use jiff::civil::Date;
use regex::{Captures, Regex};

use super::text::pattern;

/// English, French, German, Spanish, Italian, Portuguese, Dutch, Polish and Russian, as in a date.
const MONTHS: [&str; 12] = [
    "january janvier januar jänner enero gennaio janeiro januari stycznia января",
    "february février fevrier februar febrero febbraio fevereiro februari lutego февраля",
    "march mars märz maerz marzo março maart marca марта",
    "april avril abril aprile kwietnia апреля",
    "may mai mayo maggio maio mei maja мая",
    "june juin juni junio giugno junho czerwca июня",
    "july juillet juli julio luglio julho lipca июля",
    "august août aout agosto augustus sierpnia августа",
    "september septembre septiembre settembre setembro września сентября",
    "october octobre oktober octubre ottobre outubro października октября",
    "november novembre noviembre novembro listopada ноября",
    "december décembre decembre dezember diciembre dicembre dezembro grudnia декабря",
];

/// Each has the groups `year`, `month` and `day`.
static FORMS: LazyLock<[(Form, Regex); 5]> = LazyLock::new(|| {
    const YEAR: &str = "(?<year>(?:19|20)[0-9]{2})";
    const DAY: &str = "(?<day>[0-9]{1,2})";
    const NUMBER: &str = "(?<month>[0-9]{1,2})";
    const NAME: &str = r"(?<month>[A-Za-zÀ-żА-я]{3,12})\.?";
    const ORDINAL: &str = r"(?:st|nd|rd|th|er|º|\.)?";
    const GAP: &str = "[-_ \u{a0},]{0,2}(?:de |of )?";
    [
        (
            Form::Plain,
            format!("{YEAR}[-._/ 年년] ?{NUMBER}[-._/ 月월] ?{DAY}"),
        ),
        (
            Form::Plain,
            format!("{YEAR}(?<month>[0-9]{{2}})(?<day>[0-9]{{2}})(?:[0-9]{{6}})?"),
        ),
        (
            Form::YearLast,
            format!("{DAY}[-._/] ?{NUMBER}[-._/] ?{YEAR}"),
        ),
        (Form::Plain, format!("{DAY}{ORDINAL}{GAP}{NAME}{GAP}{YEAR}")),
        (
            Form::Plain,
            format!("{NAME}{GAP}{DAY}{ORDINAL}[-_ \u{a0},]{{1,2}}{YEAR}"),
        ),
    ]
    .map(|(form, source)| (form, pattern(&source)))
});

#[derive(Clone, Copy, PartialEq)]
enum Form {
    Plain,
    /// In numbers, of which either may be the day.
    YearLast,
}

/// A day that a text names.
#[derive(Clone, Debug, PartialEq)]
pub struct Written {
    /// `YYYY-MM-DD`.
    pub day: String,
    /// The other day that `04/03/2026` may mean. `day` is the one that reads the day first.
    pub swapped: Option<String>,
    pub span: Range<usize>,
}

/// The year that `word` is, if a document could be of it.
pub fn year(word: &str) -> Option<i16> {
    word.parse().ok().filter(|year| (1900..2100).contains(year))
}

/// Whether a table's cell could be a year. Tables reach further back and ahead than documents do.
pub fn is_year_in_table(cell: &str) -> bool {
    matches!(cell.trim().parse::<u16>(), Ok(1800..2200))
}

/// Whether `word` is the English name of a month, or its first three letters, as in a sentence.
pub fn is_english_month(word: &str) -> bool {
    let mut letters = word.chars();
    let Some(initial) = letters.next().filter(char::is_ascii_uppercase) else {
        return false;
    };
    let rest = letters.as_str();
    let names = MONTHS.iter().filter_map(|names| names.split(' ').next());
    let mut rests = names.filter_map(|name| name.strip_prefix(initial.to_ascii_lowercase()));
    rests.any(|own| own == rest || own[..2] == *rest)
}

/// The first day that `text` names.
pub fn first(text: &str) -> Option<Written> {
    if !text.contains("20") && !text.contains("19") {
        return None;
    }
    let firsts = FORMS.iter().filter_map(|(form, regex)| {
        let mut candidates = regex.captures_iter(text);
        candidates.find_map(|parts| read(*form, text, &parts))
    });
    firsts.min_by_key(|written| written.span.start)
}

fn read(form: Form, text: &str, parts: &Captures) -> Option<Written> {
    let span = parts.get(0)?.range();
    let is_digit = |c: char| c.is_ascii_digit();
    if text[..span.start].ends_with(is_digit) || text[span.end..].starts_with(is_digit) {
        return None;
    }
    let year = parts["year"].parse().ok()?;
    let month = parts["month"].parse().ok().or(month(&parts["month"]))?;
    let day = parts["day"].parse().ok()?;
    let valid = |month: i8, day: i8| Some(Date::new(year, month, day).ok()?.to_string());
    let mut readings = vec![valid(month, day)];
    if form == Form::YearLast && month != day {
        readings.push(valid(day, month));
    }
    let mut readings = readings.into_iter().flatten();
    Some(Written {
        day: readings.next()?,
        swapped: readings.next(),
        span,
    })
}

/// The last day of the month that a file's name gives without a day: `2021-01`, `March 2021`, or
/// the last of `2023-11,12`.
pub fn end_of_month(name: &str) -> Option<Date> {
    static FORMS: LazyLock<[Regex; 2]> = LazyLock::new(|| {
        const YEAR: &str = "(?<year>(?:19|20)[0-9]{2})";
        [
            pattern(&format!(
                "(?:^|[^0-9]){YEAR}[-_.年](?:[0-9]{{2}}[,+&] ?)*(?<month>[0-9]{{2}})(?:$|[^0-9])"
            )),
            pattern(&format!(
                "(?<month>[A-Za-zÀ-żА-я]{{3,}})[-_ ]{YEAR}(?:$|[^0-9])"
            )),
        ]
    });
    let mut found = FORMS.iter().flat_map(|form| form.captures_iter(name));
    found.find_map(|parts| {
        let month = parts["month"].parse().ok().or(month(&parts["month"]))?;
        let first = Date::new(parts["year"].parse().ok()?, month, 1).ok()?;
        Some(first.last_of_month())
    })
}

/// The number of the month that `word` names, in full or by its first three or more letters.
pub fn month(word: &str) -> Option<i8> {
    let word = word.to_lowercase();
    if word.chars().count() < 3 {
        return None;
    }
    let mut numbered = (1..).zip(MONTHS);
    let (number, _) =
        numbered.find(|(_, names)| names.split(' ').any(|name| name.starts_with(&word)))?;
    Some(number)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_day_is_read_however_it_is_written() {
        let spellings = [
            "2026-03-14T10:00:00Z",
            "CR 14-03-2026",
            "3/14/2026",
            "14.3.2026",
            "20260314 x",
            "GMT20260314-101500_Recording",
            "notes_2026_03_14",
            "Date : 14 mars 2026",
            "Sat, 14 Mar 2026 09:00:00 +0100",
            "March 14th, 2026",
            "the 14th of March 2026",
            "14. März 2026",
            "14 de marzo de 2026",
            "14 марта 2026 г.",
            "2026年3月14日",
            "14-Mar-2026",
        ];
        for text in spellings {
            let written = first(text).map(|written| (written.day, written.swapped));
            assert_eq!(written, Some(("2026-03-14".into(), None)), "{text}");
        }
    }

    #[test]
    fn a_name_may_give_only_a_month() {
        for (name, expected) in [
            ("2021-01-update.md", Some("2021-01-31")),
            ("report_2024_02.pdf", Some("2024-02-29")),
            ("2024-04,05,06-update.md", Some("2024-06-30")),
            ("Bericht März 2026.docx", Some("2026-03-31")),
            ("season 2023-24.md", None),
            ("invoice 2021-0153.pdf", None),
            ("marketing 2026.md", None),
        ] {
            let day = end_of_month(name).map(|day| day.to_string());
            assert_eq!(day.as_deref(), expected, "{name}");
        }
    }

    #[test]
    fn other_numbers_are_no_days() {
        for text in [
            "v20.11.1",
            "order 120260314",
            "2026-13-01",
            "12 crates 2026",
        ] {
            assert_eq!(first(text), None, "{text}");
        }
    }

    #[test]
    fn a_day_that_may_be_a_month_has_both_readings() {
        let written = first("04/03/2026").unwrap();
        assert_eq!(written.day, "2026-03-04");
        assert_eq!(written.swapped.as_deref(), Some("2026-04-03"));
    }
}
