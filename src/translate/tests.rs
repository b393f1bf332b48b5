//! Dumping, writing and building together, on generated files and with no server.

use super::dump::{Extent, dump};
use super::sheet::Entry;
use super::write::{Pool, Request, Room, plan};
use super::{FileSpace, Tables};
use crate::bytes::{u32_at, until_nul};
use crate::call::{Call, FOREGROUND};
use crate::error::{Code, Result};
use crate::media::disc::Disc;
use crate::memory::FileOffset;
use crate::patch::{Journals, carry};
use crate::project::Project;
use crate::text::Encoding;

const NAME: &str = "DATA.BIN";
const HEADER: usize = 64;
const POOL_SIZE: usize = 1200;

/// A header with lookalikes in it, a table, its lines and a pool.
struct Script {
    bytes: Vec<u8>,
    stride: usize,
    reuses_slots: bool,
    lines: Vec<usize>,
    folder: tempfile::TempDir,
    journals: Journals,
}

impl Script {
    fn generate(random: &mut fastrand::Rng, stride: usize) -> Self {
        let count = random.usize(3..20);
        // This mark makes the bytes open as an image that is one file.
        let mut bytes = b"~PSP".to_vec();
        bytes.resize(HEADER + stride * count + 4, 0xEE);
        bytes.extend([0; 4]);
        let mut lines = Vec::new();
        for index in 0..count {
            let offset = bytes.len();
            bytes[HEADER + stride * index..][..4].copy_from_slice(&(offset as u32).to_le_bytes());
            bytes.extend(format!("Line {index}{}\0", "!".repeat(random.usize(..20))).bytes());
            lines.push(offset);
        }
        bytes[8..12].copy_from_slice(&(lines[random.usize(..count)] as u32).to_le_bytes());
        bytes.resize(bytes.len().next_multiple_of(4) + POOL_SIZE, 0);
        Self {
            bytes,
            stride,
            reuses_slots: false,
            lines,
            folder: tempfile::tempdir().unwrap(),
            journals: Journals::default(),
        }
    }

    fn disc(&self) -> Disc {
        Disc::from_source(Box::new(std::io::Cursor::new(self.bytes.clone())), NAME).unwrap()
    }

    fn project(&self) -> Project {
        Project::locate(Some(self.folder.path())).unwrap()
    }

    /// Returns how many lines the journal gained.
    fn write(&self, translations: &[(usize, String)], names_table: bool) -> Result<usize> {
        let entry = |(index, text): &(usize, String)| Entry {
            place: format!("0x{:X}", self.lines[*index]),
            translation: text.clone(),
            ..Entry::default()
        };
        let entries: Vec<_> = translations.iter().map(entry).collect();
        let pool_start = FileOffset((self.bytes.len() - POOL_SIZE) as u64);
        let request = Request {
            translated: &Vec::from_iter(&entries),
            kept: &[],
            original_encoding: Some(Encoding::Ascii),
            new_encoding: None,
            tables: Tables {
                base: Some(FileOffset(0)),
                named: names_table.then_some((FileOffset(HEADER as u64), self.lines.len())),
            },
            room: Room {
                given: Some(Pool { start: pool_start, size: Some(POOL_SIZE), is_forced: false }),
                remembered: Vec::new(),
                reuses_slots: self.reuses_slots,
            },
            force: false,
        };
        let call = Call::new(FOREGROUND);
        let mut journal = self.journals.edit(&call, &self.project(), NAME)?;
        let mut space = FileSpace::new(self.disc().find(NAME)?, journal.drafts());
        let patch = plan(&call, &mut space, &journal, &request, || Some(self.disc()))?.patch;
        let count = patch.lines.len();
        if count > 0 {
            journal.add(&call, patch)?;
        }
        Ok(count)
    }

    fn undo(&self) {
        let call = Call::new(FOREGROUND);
        let mut journal = self.journals.edit(&call, &self.project(), NAME).unwrap();
        let last = journal.patches().iter().rfind(|it| !it.is_undone).unwrap().patch.clone();
        journal.set_undone(&call, &last, true).unwrap();
    }

    /// From the journal's file, so that storing it is tested too.
    fn built(&self) -> Vec<u8> {
        let call = Call::new(FOREGROUND);
        let journals = Journals::default();
        let journal = journals.read(&call, &self.project(), NAME).unwrap();
        let standing: Vec<_> = journal.patches().iter().filter(|it| !it.is_undone).map(|it| it.patch.clone()).collect();
        let plan = carry::plan(&call, &self.project(), &self.disc(), &standing).unwrap();
        assert_eq!(plan.skipped, []);
        let splice = plan.edits.splices(&call, &self.disc()).unwrap().remove(NAME).unwrap_or_default();
        splice.apply(&self.bytes.clone().into()).unwrap().bytes().unwrap()
    }

    fn lines_in(&self, bytes: &[u8]) -> Vec<String> {
        let offsets = (0..self.lines.len()).map(|index| u32_at(bytes, HEADER + self.stride * index).unwrap());
        offsets.map(|offset| String::from_utf8_lossy(until_nul(&bytes[offset as usize..])).into()).collect()
    }

    /// The bytes that are neither an entry, a line nor the pool.
    fn other_data(&self, bytes: &[u8]) -> Vec<u8> {
        let mut data = bytes[..self.lines[0]].to_vec();
        (0..self.lines.len()).for_each(|index| data[HEADER + self.stride * index..][..4].fill(0));
        data
    }
}

#[test]
fn any_series_of_writes_and_undos_builds_the_latest_lines_and_changes_no_other_data() {
    let mut random = fastrand::Rng::with_seed(1);
    for round in 0..36 {
        let stride = [4, 4, 8, 20][round % 4];
        let names_table = round % 4 == 0;
        let script = Script { reuses_slots: round % 3 == 0, ..Script::generate(&mut random, stride) };
        let mut history = vec![script.lines_in(&script.bytes)];
        for turn in 0..12 {
            let mut expected = history[history.len() - 1].clone();
            if history.len() > 1 && random.u8(..4) == 0 {
                script.undo();
                history.pop();
            } else {
                let count = random.usize(1..=expected.len());
                let chosen = random.choose_multiple(0..expected.len(), count);
                let translations: Vec<_> = chosen
                    .into_iter()
                    .map(|index| (index, format!("T{turn}{}", "x".repeat(random.usize(..40)))))
                    .collect();
                assert!(script.write(&translations, names_table).unwrap() >= count);
                assert_eq!(script.write(&translations, names_table).unwrap(), 0);
                translations.into_iter().for_each(|(index, text)| expected[index] = text);
                history.push(expected);
            }
            let built = script.built();
            assert_eq!(script.lines_in(&built), history[history.len() - 1], "round {round}, turn {turn}");
            assert_eq!(script.other_data(&built), script.other_data(&script.bytes));
        }
    }
}

#[test]
fn a_pool_that_is_full_of_gaps_is_packed_again_and_one_that_is_too_small_is_refused() {
    let script = Script::generate(&mut fastrand::Rng::with_seed(2), 4);
    let sheet = |sizes: [usize; 3]| sizes.map(|size| "x".repeat(size - 1)).into_iter().enumerate().collect::<Vec<_>>();
    assert_eq!(script.write(&sheet([400, 400, 400]), true).unwrap(), 3);
    assert_eq!(script.write(&sheet([200, 400, 400]), true).unwrap(), 1);
    assert_eq!(script.write(&sheet([200, 400, 600]), true).unwrap(), 2);
    assert_eq!(script.write(&sheet([200, 400, 601]), true).unwrap_err().code, Code::TextOverflow);
    assert_eq!(script.lines_in(&script.built())[..3].iter().map(String::len).collect::<Vec<_>>(), [199, 399, 599]);
}

#[test]
fn a_dump_gives_each_line_its_entry_and_keeps_the_lookalike_apart() {
    let script = Script::generate(&mut fastrand::Rng::with_seed(3), 4);
    let drafts = Default::default();
    let whole_table = (FileOffset(HEADER as u64), Extent::Table(script.lines.len()));
    let all_text = (FileOffset(script.lines[0] as u64), Extent::Bytes(script.bytes.len()));
    for extent in [whole_table, all_text] {
        let mut space = FileSpace::new(script.disc().find(NAME).unwrap(), &drafts);
        let found =
            dump(&Call::new(FOREGROUND), &mut space, &drafts, extent, Some(FileOffset(0)), None).unwrap().strings;
        assert_eq!(found.iter().map(|it| it.text.clone()).collect::<Vec<_>>(), script.lines_in(&script.bytes));
        for (index, string) in found.iter().enumerate() {
            assert_eq!(string.referrers, [FileOffset((HEADER + 4 * index) as u64)]);
        }
        assert_eq!(found.iter().flat_map(|it| &it.lookalikes).collect::<Vec<_>>(), [&FileOffset(8)]);
    }
}
