use crate::support::ferry::translated_world;
use crate::support::*;

const STORY: &str = ".ppsspp-dfx/sheets/USRDIR.csv";

#[test]
fn a_check_fails_for_a_problem_with_or_without_the_disc() {
    let world = translated_world();
    let check = |arguments: &[&str]| {
        let done = world.run(&[&["check"], arguments].concat());
        (done.status.success(), String::from_utf8_lossy(&[done.stdout, done.stderr].concat()).into_owned())
    };
    assert_eq!(check(&[]), (true, "100% done: 52 of 52 lines translated\n".into()));
    let sheet = std::fs::read_to_string(world.path(STORY)).unwrap();
    world.write(
        STORY,
        sheet
            .replace(",Go to sleep.,", &format!(",{},", "Go to sleep. ".repeat(6)))
            .replace(",Compass,", ",,")
            .replace(",Map,", ",Maze,"),
    );
    let (has_passed, report) = check(&[]);
    assert!(!has_passed && check(&["ferry.iso", "--html", "page.html"]) == (false, report.clone()));
    mentions(&report, "USRDIR.csv row 9: missing_glyph: PSP_GAME/USRDIR/ITEMS.DAT+0x");
    mentions(&report, "the font lacks \"z\"");
    mentions(&report, "98% done: 51 of 52 lines translated, 1 missing_glyph, 1 too_wide, 1 untranslated");
    mentions(std::fs::read_to_string(world.path("page.html")).unwrap(), "Problems (2)");
    assert!(check(&["--ignore", "untranslated,too_wide,missing_glyph"]).0);

    let font = world.path(".ppsspp-dfx/formats/font.yaml");
    std::fs::write(&font, std::fs::read_to_string(&font).unwrap() + "  spacing: 1\n").unwrap();
    mentions(check(&[]).1, "older than the font's description");
}
