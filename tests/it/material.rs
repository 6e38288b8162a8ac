//! What a page's task holds, and how long it is.

use crate::support::*;

#[test]
fn a_class_comes_with_its_methods_and_no_logger_and_the_advised_budget_fits_a_shell() {
    let project = Project::new("//- README.md\n# Shop\n");
    let mut code = "import logging\n\n__all__ = ['Basket']\n_LOGGER = logging.getLogger(__name__)\n\n\
        class Basket:\n    def _round(self):\n        return 1\n\n    def total(self):\n        _LOGGER.info('total')\n        return self._round()\n"
        .to_owned();
    for number in 0..60 {
        code += &format!("\ndef step_{number}(basket):\n");
        code += &"    basket.discount = calculate(basket.customer, basket.quantity)\n".repeat(20);
    }
    project.write("shop/basket.py", code);
    let plan = "## Concepts\n- [Basket](concepts/basket.md): What it holds. Start from `shop/basket.py#Basket`.";
    project.save_plan(plan);

    let skill = include_str!("../../src/compile/templates/write-wiki.md");
    let (_, after) = skill.split_once("`budget` ").unwrap();
    let (budget, _) = after.split_once('.').unwrap();
    let mut text = project.task(&["concepts/basket", "--budget", budget]).1;
    assert!(text.len() < 30_000, "{}", text.len());
    assert_has(&text, &["#Basket (methods: total, _round)", "cursor="]);
    let (_, after) = text.split_once("cursor=\"").unwrap();
    let (cursor, _) = after.split_once('"').unwrap();
    let rest = project.ok(&[
        "ingest",
        "task",
        "concepts/basket",
        "--budget",
        budget,
        "--cursor",
        cursor,
    ]);
    text += &rest;
    assert_lacks(&text, &["#_LOGGER", "#__all__"]);
}
