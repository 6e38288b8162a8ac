use crate::support::*;

const QUEUE: &str = r#"
    //- src/queue.rs
    /// Larger batches starve the other queues.
    const BATCH: usize = 8;

    /// Makes a queue.
    ///
    /// # Panics
    ///
    /// If the capacity is zero, since no job would fit.
    ///
    /// # Examples
    ///
    /// ```
    /// let example = bounded(1);
    /// ```
    pub fn bounded(capacity: usize) -> Queue {
        Queue::new(capacity, BATCH, on_full)
    }

    fn on_full() {}

    pub fn drain(queue: &mut Queue) {
        let first = queue.pop();
        // The lock is released before the jobs run, because a job
        // may add another and would wait for itself.
        drop(queue.lock);
        if queue.is_closed() {
            panic!(
                "a closed queue cannot be drained twice"
            );
        }
    }
    //- src/lock.rs
    /// A lock.
    pub struct Lock;
    pub fn release_lock() {}
    //- tests/queue.rs
    #[test]
    fn on_full_is_called_once() {}
"#;

#[test]
fn the_comment_that_gives_a_cause_is_shown_whole_beside_its_code() {
    let answer =
        Project::new(QUEUE).ok(&["query", "why is the lock released before the jobs run?"]);

    assert_has(
        &answer,
        &[
            "because a job\n24     // may add another and would wait for itself.\n25     drop(queue.lock);",
        ],
    );
}

#[test]
fn what_happens_is_told_by_the_error_or_the_doc_comment() {
    let project = Project::new(QUEUE);
    assert_has(
        &project.ok(&["query", "what happens if a closed queue is drained?"]),
        &["a closed queue cannot be drained twice"],
    );
    assert_has(
        &project.ok(&["query", "what breaks if the capacity is zero?"]),
        &["/// If the capacity is zero"],
    );
}

#[test]
fn a_symbol_is_read_with_its_doc_comment_and_what_it_reads() {
    let page = Project::new(QUEUE).ok(&["read-page", "bounded"]);
    assert_has(
        &page,
        &[
            "Its author says: \"Makes a queue. # Panics If the capacity is zero, since no job would fit.\"",
            "Reads src/queue.rs:2 const BATCH: usize = 8",
            "\"Larger batches starve the other queues.\"",
            "Refers to: on_full src/queue.rs:19",
        ],
    );
    assert_lacks(&page, &["example"]);
}

#[test]
fn a_test_that_is_only_named_after_a_symbol_is_listed_as_that() {
    assert_has(
        &Project::new(QUEUE).ok(&["query", "tests for on_full"]),
        &["Tests named after it:", "on_full_is_called_once"],
    );
}

#[test]
fn only_a_definitions_own_comment_is_quoted_as_its_authors() {
    let project = Project::new(
        "//- a.c\n/* A header. */\n#include <a.h>\n/* Do not call this unless\n   it is open. */\nvoid reset(void) {}\n//- b.py\n#: In seconds.\nTIMEOUT = 3\nclass Pool:\n    '''Holds sockets.\n\n    Not for threads.'''\n",
    );
    let methods: String = (0..90)
        .map(|at| format!("    def m{at}(self):\n        # Never twice.\n        pass\n"))
        .collect();
    project.write("b.py", project.read("b.py") + &methods);
    let said = [
        ("reset", "Do not call this unless it is open."),
        ("TIMEOUT", "In seconds."),
        ("Pool", "Holds sockets. Not for threads."),
    ];
    for (symbol, words) in said {
        assert_has(
            &project.ok(&["read-page", symbol, "--budget", "1500"]),
            &[&format!("Its author says: \"{words}\"\n")],
        );
    }
}
