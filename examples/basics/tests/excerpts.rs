//! A block of the manual that is marked `rust,ignore` is not compiled, so it has to be a quotation
//! from a program that is.

const FIRST_GAME: &str = include_str!("../examples/first_game.rs");
const MINERS: &str = include_str!("../src/miners.rs");
const BEVY: &str = include_str!("../../bevy/src/main.rs");

fn without_indents(code: &str) -> String {
    code.lines().map(str::trim).collect::<Vec<_>>().join("\n")
}

fn assert_quotes(page: &str, program: &str) {
    let program = without_indents(program);
    let blocks: Vec<_> = page
        .split("```")
        .filter_map(|it| it.strip_prefix("rust,ignore"))
        .map(|it| without_indents(it.trim()))
        .collect();
    assert!(!blocks.is_empty());
    for block in blocks {
        assert!(program.contains(&block), "not in the program:\n{block}");
    }
}

#[test]
fn pages_quote_their_programs_as_they_are() {
    let first_game = include_str!("../../../docs/first-game.md");
    assert_quotes(first_game, FIRST_GAME);
    for page in [
        include_str!("../../../docs/world.md"),
        include_str!("../../../docs/prediction.md"),
    ] {
        assert_quotes(page, MINERS);
    }
    assert_quotes(include_str!("../../../docs/bevy.md"), BEVY);
}
