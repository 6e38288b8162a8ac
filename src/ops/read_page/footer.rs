//! What follows a source's code or outline: the statements that cite it, then facts such as its callers.

use crate::analysis::Wiki;
use crate::authoring::apart::StatementsByPage;
use crate::base::tokens;
use crate::evidence::CheckedStatement;
use crate::model::PageFile;

const HEADING: &str = "Written:";
/// For the line that counts the statements left out.
const CUT_LINE_TOKENS: usize = 20;

pub struct Footer {
    statements: Vec<String>,
    facts: Vec<String>,
}

impl Footer {
    pub fn new(wiki: &Wiki, citing: &[(&PageFile, CheckedStatement)], facts: Vec<String>) -> Self {
        let mut statements = Vec::new();
        let mut pages = StatementsByPage::default();
        for (file, checked) in citing {
            statements.push(format!(
                "- {}: {}",
                wiki.project.layout.page_name(&file.path),
                pages.of(wiki, file).line(checked.statement)
            ));
        }
        Self { statements, facts }
    }

    /// The room in which `fitted` leaves nothing out.
    pub fn cost(&self) -> usize {
        tokens::of_lines(&self.lines()) + CUT_LINE_TOKENS
    }

    fn lines(&self) -> Vec<String> {
        let mut lines = self.statements.clone();
        if !lines.is_empty() {
            lines.insert(0, HEADING.to_owned());
        }
        lines.extend(self.facts.iter().cloned());
        lines
    }

    /// The text, within `room` tokens. All statements but the first give way before any fact does.
    pub fn fitted(&self, room: usize) -> String {
        let total_statements = self.statements.len();
        let mut kept_statements = total_statements;
        let mut lines = self.lines();
        let mut spent = self.cost();
        while spent > room && !lines.is_empty() {
            let mut last = lines.len() - 1;
            if kept_statements > 1 {
                last = kept_statements;
                kept_statements -= 1;
            }
            spent -= tokens::of_lines(&[lines.remove(last)]);
        }
        let left_out = total_statements - kept_statements;
        if left_out > 0 {
            lines.push(format!(
                "[{left_out} more statements cite this: raise budget]"
            ));
        }
        if lines.is_empty() {
            return String::new();
        }
        format!("\n{}", lines.join("\n"))
    }
}
