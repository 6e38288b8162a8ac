//! The days that a question names: "in March", "as of last June", "since Q1 2026".

use std::fmt;

use jiff::Span;
use jiff::civil::Date;

use crate::base::dates;

/// No day is written in more words: `the 4th of March 2026`.
const MAX_WORDS_OF_A_DAY: usize = 5;

/// Both ends are included, and either may be open.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Period {
    pub first: Option<Date>,
    pub last: Option<Date>,
}

/// The first and last day of what some words name, and how many words that took.
struct Named {
    first: Date,
    last: Date,
    length: usize,
}

impl Period {
    /// The period that `words` start with, and how many of them it takes. They are in lower case.
    pub(super) fn parse(words: &[&str], today: Date) -> Option<(Self, usize)> {
        let (opening, skipped) = match words {
            ["as", "of" | "at", ..] => ("as of", 2),
            ["up", "to", ..] | ["until", ..] => ("as of", 1 + usize::from(words[0] == "up")),
            [
                word @ ("before" | "since" | "after" | "between" | "from"),
                ..,
            ] => (*word, 1),
            ["in" | "during" | "on" | "over", ..] => ("in", 1),
            ["last" | "this" | "yesterday" | "today", ..] => ("in", 0),
            _ => return None,
        };
        let named = Named::parse(&words[skipped..], today)?;
        let mut length = skipped + named.length;
        let (first, last) = match opening {
            "as of" => (None, Some(named.last)),
            "before" => (None, named.first.yesterday().ok()),
            "since" => (Some(named.first), None),
            "after" => (named.last.tomorrow().ok(), None),
            "between" | "from" => {
                let ["and" | "to" | "until", rest @ ..] = &words[length..] else {
                    return None;
                };
                let end = Named::parse(rest, today)?;
                length += 1 + end.length;
                // In "between March and May 2025", the year is that of both.
                let start = Named::parse(&words[skipped..], end.last)?;
                (Some(start.first.min(named.first)), Some(end.last))
            }
            _ => (Some(named.first), Some(named.last)),
        };
        Some((Self { first, last }, length))
    }
}

impl fmt::Display for Period {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (self.first, self.last) {
            (Some(first), Some(last)) if first == last => write!(f, "{first}"),
            (Some(first), Some(last)) => write!(f, "{first} to {last}"),
            (Some(first), None) => write!(f, "{first} or later"),
            (None, Some(last)) => write!(f, "{last} or earlier"),
            (None, None) => f.write_str("any day"),
        }
    }
}

impl Named {
    fn parse(words: &[&str], today: Date) -> Option<Self> {
        let skipped = match words {
            ["the", "end", "of", ..] => 3,
            ["end", "of", ..] => 2,
            ["the", ..] => 1,
            _ => 0,
        };
        let words = &words[skipped..];
        let mut named = Self::day(words)
            .or_else(|| Self::relative(words, today))
            .or_else(|| Self::day_without_year(words, today))
            .or_else(|| Self::week_of(words, today))
            .or_else(|| Self::calendar(words, today))?;
        named.length += skipped;
        Some(named)
    }

    fn new(first: Date, last: Date, length: usize) -> Option<Self> {
        Some(Self {
            first,
            last,
            length,
        })
    }

    fn months(year: i16, first: i8, last: i8, length: usize) -> Option<Self> {
        let end = Date::new(year, last, 1).ok()?.last_of_month();
        Self::new(Date::new(year, first, 1).ok()?, end, length)
    }

    fn day(words: &[&str]) -> Option<Self> {
        let text = words[..words.len().min(MAX_WORDS_OF_A_DAY)].join(" ");
        let written = dates::first(&text).filter(|written| written.span.start == 0)?;
        let day = written.day.parse().ok()?;
        Self::new(day, day, text[written.span].split(' ').count())
    }

    /// `april 15`, `15th of april`: the latest such day that has come.
    fn day_without_year(words: &[&str], today: Date) -> Option<Self> {
        let starts_with_digit = |word: &&str| word.starts_with(|c: char| c.is_ascii_digit());
        if !words.iter().take(2).any(starts_with_digit) {
            return None;
        }
        // February 29 may be so far back.
        for year in (today.year() - 8..=today.year()).rev() {
            let year = year.to_string();
            for length in 2..=words.len().min(3) {
                let with_year = [&words[..length], &[year.as_str()]].concat();
                if let Some(day) = Self::day(&with_year)
                    && day.length > length
                    && day.first <= today
                {
                    return Self::new(day.first, day.last, length);
                }
            }
        }
        None
    }

    /// `week of april 7`, from its Monday.
    fn week_of(words: &[&str], today: Date) -> Option<Self> {
        let ["week", "of", rest @ ..] = words else {
            return None;
        };
        let day = Self::day(rest).or_else(|| Self::day_without_year(rest, today))?;
        let weekday = day.first.weekday().to_monday_zero_offset();
        let monday = day.first.checked_sub(Span::new().days(weekday)).ok()?;
        let sunday = monday.checked_add(Span::new().days(6)).ok()?;
        Self::new(monday, sunday, day.length + 2)
    }

    /// `yesterday`, `last month`, `past 3 weeks`.
    fn relative(words: &[&str], today: Date) -> Option<Self> {
        let days_ago = |days: i32| today.checked_sub(Span::new().try_days(days).ok()?).ok();
        let weekday = i32::from(today.weekday().to_monday_zero_offset());
        match words {
            ["today", ..] => Self::new(today, today, 1),
            ["yesterday", ..] => Self::new(days_ago(1)?, days_ago(1)?, 1),
            ["this", "week", ..] => Self::new(days_ago(weekday)?, today, 2),
            ["last", "week", ..] => Self::new(days_ago(weekday + 7)?, days_ago(weekday + 1)?, 2),
            ["this", "month", ..] => Self::new(today.first_of_month(), today, 2),
            ["last", "month", ..] => {
                let last = today.first_of_month().yesterday().ok()?;
                Self::new(last.first_of_month(), last, 2)
            }
            ["this", "year", ..] => Self::new(today.first_of_year(), today, 2),
            ["last", "year", ..] => Self::months(today.year() - 1, 1, 12, 2),
            ["last" | "past", count, unit, ..] => {
                let count = i32::from(count.parse::<u16>().ok()?);
                let span = match *unit {
                    "days" => Span::new().try_days(count),
                    "weeks" => Span::new().try_days(count * 7),
                    "months" => Span::new().try_months(count),
                    "years" => Span::new().try_months(count * 12),
                    _ => return None,
                };
                Self::new(today.checked_sub(span.ok()?).ok()?, today, 3)
            }
            _ => None,
        }
    }

    /// `2026`, `2026-03`, `q1 2026`, `march 2026`, or without a year the latest that has begun.
    fn calendar(words: &[&str], today: Date) -> Option<Self> {
        let (is_last, skipped) = match *words.first()? {
            "last" => (true, 1),
            "this" => (false, 1),
            _ => (false, 0),
        };
        let word = *words.get(skipped)?;
        if let Some(year) = dates::year(word) {
            return Self::months(year, 1, 12, skipped + 1);
        }
        if let Some((left, right)) = word.split_once('-') {
            let month = right.parse().ok()?;
            return Self::months(dates::year(left)?, month, month, skipped + 1);
        }
        let (first, last) = match word.as_bytes() {
            [b'q', digit @ b'1'..=b'4'] => {
                let last = (digit - b'0') as i8 * 3;
                (last - 2, last)
            }
            _ => dates::month(word).map(|month| (month, month))?,
        };
        if let Some(year) = words.get(skipped + 1).and_then(|word| dates::year(word)) {
            return Self::months(year, first, last, skipped + 2);
        }
        // Alone, `set` and `out` are words rather than months.
        if word.len() == 3 && word != "may" {
            return None;
        }
        let is_this_year = if is_last {
            last < today.month()
        } else {
            first <= today.month()
        };
        let year = today.year() - i16::from(!is_this_year);
        Self::months(year, first, last, skipped + 1)
    }
}
