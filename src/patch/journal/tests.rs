use super::*;
use crate::call::FOREGROUND;
use crate::patch::fixtures::translation;

const OLD_JOURNAL: &str = include_str!("../../../tests/stored/0.1.0/.ppsspp-dfx/patches/EMUP00001.jsonl");

struct Checkout {
    folder: tempfile::TempDir,
    journals: Journals,
}

impl Checkout {
    fn holding(text: &str) -> Self {
        let checkout = Self { folder: tempfile::tempdir().unwrap(), journals: Journals::default() };
        files::replace(&checkout.path(), text.as_bytes()).unwrap();
        checkout
    }

    fn path(&self) -> PathBuf {
        self.folder.path().join(".ppsspp-dfx/patches/game.jsonl")
    }

    fn text(&self) -> String {
        std::fs::read_to_string(self.path()).unwrap()
    }

    fn open(&self) -> Result<impl DerefMut<Target = Journal> + use<'_>> {
        let project = Project::locate(Some(self.folder.path())).unwrap();
        self.journals.edit(&Call::new(FOREGROUND), &project, "game")
    }

    /// Each patch's key, and whether it is undone.
    fn meaning(&self) -> Vec<(String, bool)> {
        self.open().unwrap().patches().iter().map(|it| (it.patch.key.clone(), it.is_undone)).collect()
    }

    /// Adds patches, and undoes or redoes those from `first_own` on.
    fn work(&self, random: &mut fastrand::Rng, first_own: usize) {
        let call = Call::new(FOREGROUND);
        let mut journal = self.open().unwrap();
        for _ in 0..random.usize(1..8) {
            match random.choice(&journal.patches()[first_own..]).cloned().filter(|_| random.bool()) {
                Some(chosen) => journal.set_undone(&call, &chosen.patch, !chosen.is_undone).unwrap(),
                None => _ = journal.add(&call, translation(0x1C + 0x40 * random.u64(..2), "Text")).unwrap(),
            }
        }
    }
}

#[test]
fn any_merge_of_any_two_histories_keeps_what_each_side_meant() {
    let mut random = fastrand::Rng::with_seed(1);
    for round in 0..20 {
        let base = if round % 2 == 0 { OLD_JOURNAL } else { "" };
        let shared = Checkout::holding(base).meaning().len();
        let sides = [(); 2].map(|()| Checkout::holding(base));
        sides.iter().for_each(|side| side.work(&mut random, shared));
        let both = sides[0].text() + &sides[1].text();
        let mut lines: Vec<_> = both.lines().collect();
        random.shuffle(&mut lines);

        let merged = Checkout::holding(&lines.join("\n"));
        assert_eq!(merged.meaning(), Checkout::holding(&both).meaning());
        let expected: BTreeSet<_> = sides.iter().flat_map(Checkout::meaning).collect();
        assert_eq!(BTreeSet::from_iter(merged.meaning()), expected);

        let ids = |checkout: &Checkout| checkout.open().unwrap().patches().iter().map(|it| it.patch.id).collect();
        let before: Vec<u32> = ids(&merged);
        merged.work(&mut random, shared);
        let after: Vec<u32> = ids(&Checkout::holding(&merged.text()));
        assert!(after.starts_with(&before) && after == ids(&merged));
        assert_eq!(BTreeSet::from_iter(&after).len(), after.len());
    }
}

#[test]
fn a_journal_that_is_cut_anywhere_keeps_its_whole_lines_and_takes_more() {
    let writer = Checkout::holding("");
    for text in ["One", "Two"] {
        writer.open().unwrap().add(&Call::new(FOREGROUND), translation(0x1C, text)).unwrap();
    }
    let text = writer.text();
    let first_size = text.find('\n').unwrap();
    for size in (0..text.len()).step_by(23).chain([first_size, first_size + 1, text.len() - 1]) {
        let cut = Checkout::holding(&text[..size]);
        let whole_lines = usize::from(size >= first_size) + usize::from(size >= text.len() - 1);
        cut.open().unwrap().add(&Call::new(FOREGROUND), translation(0x1C, "Three")).unwrap();
        assert_eq!(Checkout::holding(&cut.text()).meaning().len(), whole_lines + 1, "cut at {size}");
    }
}

#[test]
fn a_damaged_line_is_named() {
    let damaged = OLD_JOURNAL.replacen(r#""new":"78563412""#, r#""new":"785634""#, 1);
    assert!(Checkout::holding(&damaged).open().err().unwrap().cause.contains("line 1: a change's old and new"));
    assert!(Checkout::holding("\n{\"version\":3}\n").open().err().unwrap().cause.contains("format version 3"));
}
