//! Copies of the demo disc with more files on them, of any size.

use super::*;
use std::fs::File;
use std::io::{Read, Seek, SeekFrom};

const SECTOR: u64 = 2048;

/// A file that is zeros apart from its pieces.
pub struct SparseFile<'a> {
    pub name: &'a str,
    pub size: u64,
    pub pieces: Vec<(u64, Vec<u8>)>,
}

impl<'a> SparseFile<'a> {
    pub fn holding(name: &'a str, bytes: Vec<u8>) -> Self {
        Self { name, size: bytes.len() as u64, pieces: vec![(0, bytes)] }
    }
}

pub fn position_in_demo(bytes: &[u8]) -> usize {
    DEMO_ISO.windows(bytes.len()).position(|window| window == bytes).unwrap()
}

/// Writes `game.iso`, with these files in USRDIR. The first begins where the demo disc ends.
pub fn write_disc(world: &World, files: &[SparseFile]) {
    let mut head = DEMO_ISO.to_vec();
    let mut record_at = position_in_demo(b"CHART.BIN") - 33;
    while head[record_at] != 0 {
        record_at += usize::from(head[record_at]);
    }
    let mut image = File::create(world.path("game.iso")).unwrap();
    let mut end = head.len() as u64;
    for file in files {
        let record = directory_record(file.name, end / SECTOR, file.size);
        head[record_at..][..record.len()].copy_from_slice(&record);
        record_at += record.len();
        for (offset, bytes) in &file.pieces {
            image.seek(SeekFrom::Start(end + offset)).unwrap();
            image.write_all(bytes).unwrap();
        }
        end += file.size.next_multiple_of(SECTOR);
    }
    image.rewind().unwrap();
    image.write_all(&head).unwrap();
    image.set_len(end).unwrap();
}

fn directory_record(name: &str, sector: u64, size: u64) -> Vec<u8> {
    let both_orders = |value: u64| [(value as u32).to_le_bytes(), (value as u32).to_be_bytes()].concat();
    let mut record = [vec![0; 2], both_orders(sector), both_orders(size), vec![0; 14]].concat();
    record.push(name.len() as u8);
    record.extend(name.as_bytes());
    record.resize(record.len().next_multiple_of(2), 0);
    record[0] = record.len() as u8;
    record
}

/// Bytes of the first added file, in a built copy of the disc.
pub fn read_added(built: &Value, offset: u64, size: usize) -> Vec<u8> {
    let mut image = File::open(text(&built["file_path"])).unwrap();
    image.seek(SeekFrom::Start(DEMO_ISO.len() as u64 + offset)).unwrap();
    let mut bytes = vec![0; size];
    image.read_exact(&mut bytes).unwrap();
    bytes
}

/// A table of offsets and then its lines, for a table that lies `at` bytes after what the offsets count from.
pub fn table_of(lines: &[impl AsRef<str>], at: u64) -> Vec<u8> {
    let mut offsets = Vec::new();
    let mut strings = Vec::new();
    for line in lines {
        let offset = at as usize + 4 * lines.len() + strings.len();
        offsets.extend((offset as u32).to_le_bytes());
        strings.extend(line.as_ref().bytes().chain([0]));
    }
    [offsets, strings].concat()
}

/// The lines that a table in the first added file leads to, as the game would find them.
pub fn lines_of_table(built: &Value, table: u64, base: u64, count: usize) -> Vec<String> {
    let line_at = |word: &[u8]| {
        let offset = base + u64::from(u32::from_le_bytes(word.try_into().unwrap()));
        let bytes = read_added(built, offset, 100);
        String::from_utf8_lossy(bytes.split(|byte| *byte == 0).next().unwrap()).into_owned()
    };
    read_added(built, table, 4 * count).chunks(4).map(line_at).collect()
}

/// Saves a JSON dump as `sheet.json`, with each line translated from its index and text.
pub fn translate(world: &World, dumped: &Value, translation: impl Fn(usize, &str) -> String) {
    let mut sheet: Value = serde_json::from_slice(&std::fs::read(text(&dumped["file_path"])).unwrap()).unwrap();
    for (index, entry) in sheet["entries"].as_array_mut().unwrap().iter_mut().enumerate() {
        entry["translation"] = translation(index, text(&entry["text"])).into();
    }
    world.write("sheet.json", sheet.to_string());
}

pub fn extracted(server: &Server, path: &str) -> Vec<u8> {
    std::fs::read(text(&server.call("disc", json!({"action": "extract", "path": path}))["file_path"])).unwrap()
}

pub fn afs(members: &[&[u8]]) -> Vec<u8> {
    let mut bytes = [*b"AFS\0", (members.len() as u32).to_le_bytes()].concat();
    bytes.resize(SECTOR as usize, 0);
    for (index, member) in members.iter().enumerate() {
        let pair = [bytes.len(), member.len()].map(|number| (number as u32).to_le_bytes()).concat();
        bytes[8 + 8 * index..][..8].copy_from_slice(&pair);
        bytes.extend(*member);
        bytes.resize(bytes.len().next_multiple_of(SECTOR as usize), 0);
    }
    bytes
}

pub fn gzip(bytes: &[u8]) -> Vec<u8> {
    let mut packer = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    packer.write_all(bytes).unwrap();
    packer.finish().unwrap()
}

/// What xdelta3 makes of the original and the patch, if it is installed.
pub fn patched_by_xdelta3(original: &Path, patch: &Path) -> Option<Vec<u8>> {
    let output = Command::new("xdelta3").args(["-d", "-c", "-s"]).args([original, patch]).output();
    skipped_unless(output.is_ok(), "xdelta3, for a part");
    let output = output.ok()?;
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    Some(output.stdout)
}

/// The demo's program as homebrew, with this much added to tell it from others.
pub fn homebrew(tail: &[u8]) -> Vec<u8> {
    let start = position_in_demo(b"\x7FELF");
    let program = &DEMO_ISO[start..start + 3 * 4096];
    let offsets = [0x10000, 40, 40, 40, 40, 40, 40, 40, 40 + program.len() as u32].map(u32::to_le_bytes);
    [b"\0PBP", offsets.as_flattened(), program, tail].concat()
}
