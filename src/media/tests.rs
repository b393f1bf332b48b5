//! Every layer, nested at random, must give back what was put in and leave the rest alone.

use super::described::{DescribedFile, Description, Descriptions, Source};
use super::disc::{Disc, File};
use super::pack::cache::Cache;
use super::pack::lzss::{LongMatch, Variant};
use super::pack::{Codec, Method};
use super::rebuild::Edits;
use super::{Blob, propose};
use crate::call::{Call, FOREGROUND};
use crate::error::Code;
use crate::fixtures::damaged;
use crate::text::Encoding;
use fastrand::Rng;
use std::collections::BTreeMap;
use std::io::Write;
use std::sync::Arc;

const CPKS: [&[u8]; 2] = [include_bytes!("../../tests/data/by-name.cpk"), include_bytes!("../../tests/data/by-id.cpk")];

/// Words that repeat, runs, and noise.
fn sample(random: &mut Rng, size: usize) -> Vec<u8> {
    let mut bytes = b"Text".to_vec();
    while bytes.len() < size {
        match random.u8(..6) {
            0 => bytes.extend(std::iter::repeat_n(random.u8(..), random.usize(..400))),
            1 | 2 => bytes.extend((0..random.usize(..30)).map(|_| random.u8(..))),
            _ => {
                let start = random.usize(..bytes.len());
                bytes.extend_from_within(start..bytes.len().min(start + random.usize(..40)));
            }
        }
    }
    bytes.truncate(size);
    bytes
}

fn disc_of(bytes: Vec<u8>, yaml: &str) -> Disc {
    let describe = |yaml: &str| {
        let text = format!("files: FILE\n{yaml}");
        let document = serde_yaml::from_str(&text).unwrap();
        Description::new(Source { name: "test".into(), text }, &document, &|_| unreachable!()).unwrap()
    };
    let descriptions = Descriptions(Vec::from_iter((!yaml.is_empty()).then(|| describe(yaml))));
    Disc::of_files(vec![File::new("FILE", bytes.into())]).with_descriptions(Arc::new(descriptions))
}

fn leaves(disc: &Disc) -> crate::error::Result<BTreeMap<String, Vec<u8>>> {
    let mut found = BTreeMap::new();
    disc.visit(&Call::new(FOREGROUND), "", &mut |seen| {
        if let (file, None) = seen? {
            found.insert(file.path.clone(), file.bytes()?);
        }
        Ok(())
    })?;
    Ok(found)
}

fn rebuilt(disc: &Disc) -> Option<Blob> {
    let folder = tempfile::tempdir().unwrap();
    let mut outcome = disc.rebuild(&Call::new(FOREGROUND), &Edits::new(), &Cache::new(folder.path().into())).unwrap();
    outcome.files.remove("FILE").map(|content| content.bytes().unwrap().into())
}

fn afs(members: &[Vec<u8>], align: usize) -> Vec<u8> {
    let mut bytes = [*b"AFS\0", (members.len() as u32).to_le_bytes()].concat();
    bytes.resize(16 + 8 * members.len(), 0);
    for (index, member) in members.iter().enumerate() {
        bytes.resize(bytes.len().next_multiple_of(align), 0);
        let pair = [bytes.len(), member.len()].map(|number| (number as u32).to_le_bytes()).concat();
        bytes[8 + 8 * index..][..8].copy_from_slice(&pair);
        bytes.extend(member);
    }
    bytes
}

fn zip(members: &[Vec<u8>]) -> Vec<u8> {
    let (mut bytes, mut directory) = (Vec::new(), Vec::new());
    for (member, number) in members.iter().zip(b'a'..) {
        let mut packer = flate2::write::DeflateEncoder::new(Vec::new(), Default::default());
        packer.write_all(member).unwrap();
        let packed = packer.finish().unwrap();
        let sums = [crc32fast::hash(member), packed.len() as u32, member.len() as u32, 3].map(u32::to_le_bytes);
        let common = [&[20, 0, 0, 0, 8, 0, 0, 0, 0, 0], sums.as_flattened()].concat();
        let (name, offset) = ([b'd', b'/', number], (bytes.len() as u32).to_le_bytes());
        directory.extend([&b"PK\x01\x02\x14\0"[..], &common, &[0; 10], &offset, &name].concat());
        bytes.extend([&b"PK\x03\x04"[..], &common, &name, &packed].concat());
    }
    let end = [0, members.len() as u32 * 0x1_0001, directory.len() as u32, bytes.len() as u32].map(u32::to_le_bytes);
    [&bytes[..], &directory, b"PK\x05\x06", end.as_flattened(), &[0; 2]].concat()
}

fn gzip(bytes: &[u8]) -> Vec<u8> {
    let mut packer = flate2::GzBuilder::new().filename("inner").write(Vec::new(), Default::default());
    packer.write_all(bytes).unwrap();
    packer.finish().unwrap()
}

fn nest(random: &mut Rng, depth: usize) -> Vec<u8> {
    let mut members = |most: usize| (0..random.usize(1..=most)).map(|_| nest(random, depth - 1)).collect::<Vec<_>>();
    if depth == 0 {
        let size = random.usize(..3000);
        return sample(random, size);
    }
    let members = members(3);
    match random.u8(..6) {
        0 => afs(&members, 2048),
        1 => afs(&members, 4),
        2 => zip(&members),
        3 => gzip(&afs(&members, 16)),
        _ => CPKS[random.usize(..2)].into(),
    }
}

#[test]
fn any_members_of_any_nest_can_be_replaced_and_the_others_keep_their_bytes() {
    let mut random = Rng::with_seed(1);
    for round in 0..40 {
        let mut disc = disc_of(nest(&mut random, 1 + round % 3), "");
        let mut expected = leaves(&disc).unwrap();
        for (path, bytes) in &expected {
            disc.replace(path, bytes.clone().into());
        }
        assert!(rebuilt(&disc).is_none(), "round {round}: nothing has changed");
        let forced = random.usize(..expected.len());
        for (index, (path, bytes)) in expected.iter_mut().enumerate() {
            if index == forced || random.u8(..3) == 0 {
                let size = [1, 200, 2000, 70_000][random.usize(..4)];
                *bytes = sample(&mut random, size);
                disc.replace(path, bytes.clone().into());
            }
        }
        let new = rebuilt(&disc).unwrap().bytes().unwrap();
        assert!(leaves(&disc_of(new, "")).unwrap() == expected, "round {round}");
    }
}

#[test]
fn damaged_archives_are_refused_or_read_and_rebuilt_without_a_panic() {
    let members = [gzip(&[7; 900]), sample(&mut Rng::with_seed(2), 300)];
    let mut refused = 0;
    for archive in [CPKS[0].into(), CPKS[1].into(), afs(&members, 16), zip(&members)] {
        for copy in damaged(&archive, 4..archive.len(), 80).chain(damaged(&archive, 4..64, 40)) {
            let mut disc = disc_of(copy, "");
            match leaves(&disc) {
                Ok(found) => found.keys().for_each(|path| disc.replace(path, vec![1; 500].into())),
                Err(error) => refused += usize::from(error.code == Code::ImageInvalid),
            }
            let folder = tempfile::tempdir().unwrap();
            let outcome = disc.rebuild(&Call::new(FOREGROUND), &Edits::new(), &Cache::new(folder.path().into()));
            assert!(outcome.err().is_none_or(|error| error.code != Code::Internal));
        }
    }
    assert!(refused > 150, "{refused}");
}

fn any_variant(random: &mut Rng) -> Variant {
    let patterns = ["dddddddd DDDDllll", "llllDDDD dddddddd", "dddddddd lllllDDD", "DDDDDDDD ddllllll", "dddddlll"];
    let pattern = String::from(patterns[random.usize(..patterns.len())]).try_into().unwrap();
    let mut variant = Variant::plain(pattern, random.u8(2..=3));
    (variant.high_bit_first, variant.literal_flag) = (random.bool(), random.u8(..2));
    variant.flags.size = [1, 1, 2, 4][random.usize(..4)];
    match random.bool() {
        true => variant.ring_start = Some(random.u32(..=variant.pattern.distance.most() as u32)),
        false => variant.min_distance = random.u8(..2),
    }
    let most = variant.pattern.length.most();
    variant.long_match =
        (random.u8(..4) == 0).then(|| LongMatch { when: most as u8, add: most as u16 + u16::from(variant.min_length) });
    variant
}

#[test]
fn every_packer_is_undone_by_its_unpacker() {
    let mut random = Rng::with_seed(3);
    let crilayla = disc_of(CPKS[1].into(), "").find("FILE/0").unwrap().packings.remove(0);
    for round in 0..120 {
        let size = [0, 1, 17, 300, 9000][round % 5] + random.usize(..20);
        let plain = sample(&mut random, size);
        let variant = Variant { ends_at_zero: random.bool(), ..any_variant(&mut random) };
        assert!(variant.unpack(&variant.pack(&plain), Some(size)).unwrap().bytes == plain, "{variant:?}");
        if size >= 256 {
            let packed = crilayla.codec.pack(&plain, &crilayla.packed.bytes().unwrap(), crilayla.used).unwrap();
            assert!(Codec::bare(Method::Crilayla).unpack(&packed, None).unwrap().bytes == plain);
        }
    }
}

#[test]
fn a_variant_that_is_found_from_two_copies_unpacks_other_files_too() {
    let mut random = Rng::with_seed(4);
    for _ in 0..10 {
        let variant = any_variant(&mut random);
        let [(seen, packed), (unseen, other)] = [12_000, 3000].map(|size| {
            let plain = sample(&mut random, size);
            let packed = [&b"PRV\0"[..], &(size as u32).to_le_bytes(), &variant.pack(&plain)].concat();
            (plain, packed)
        });
        let in_ram = [seen, vec![0xEE; 500]].concat();
        let proposal = propose::compression(&Call::new(FOREGROUND), &packed, &in_ram).unwrap().unwrap();
        let found = disc_of(other, &proposal.yaml).find_unpacked("FILE").unwrap();
        assert!(found.bytes().unwrap() == unseen, "{variant:?}\n{}", proposal.yaml);
    }
}

#[test]
fn a_table_that_is_found_from_its_bytes_takes_lines_of_any_length() {
    let mut random = Rng::with_seed(5);
    for round in 0..8 {
        let (width, stride, is_relative) = ([2, 4][round % 2], [4, 12, 20, 8][round % 4], round % 3 == 0);
        let count = random.usize(6..30);
        let text_start = 8 + stride * count;
        let line = |random: &mut Rng, number: usize| format!("Line {number}{}", " and more".repeat(random.usize(..6)));
        let mut bytes = [*b"TBL0", (count as u32).to_le_bytes()].concat();
        bytes.resize(text_start, 1);
        for number in 0..count {
            let offset = bytes.len() - if is_relative { text_start } else { 0 };
            bytes[8 + stride * number..][..width].copy_from_slice(&offset.to_le_bytes()[..width]);
            bytes.extend(line(&mut random, number).bytes().chain([0]));
        }
        let proposal = propose::layouts(&Call::new(FOREGROUND), &bytes, bytes.len() as u64, &[], &[Encoding::Ascii])
            .unwrap()
            .remove(0);
        let disc = disc_of(bytes, &proposal.yaml);
        let file = disc.find("FILE").unwrap();
        let described =
            DescribedFile::open(&disc, &file, |_| Ok(Some(Encoding::Ascii))).expect(&proposal.yaml).unwrap();
        let new: BTreeMap<_, _> =
            described.texts().map(|(text, _)| (text.range.start, line(&mut random, 99).into_bytes())).collect();
        assert_eq!(new.len(), count, "{}", proposal.yaml);
        let built = described.splice(&new).unwrap().apply(&file.content).unwrap().bytes().unwrap();
        for (number, wanted) in new.values().enumerate() {
            let offset = crate::bytes::little_endian(&built[8 + stride * number..][..width]) as usize;
            assert_eq!(crate::bytes::until_nul(&built[offset + if is_relative { text_start } else { 0 }..]), wanted);
        }
    }
}

#[test]
fn a_proposed_archive_has_the_true_members_in_any_order_of_fields() {
    let mut random = Rng::with_seed(9);
    for (name_size, order) in [(16, [0, 1, 2]), (20, [1, 0, 2]), (24, [2, 0, 1]), (20, [2, 1, 0])] {
        let members =
            Vec::from_iter((0..3).map(|_| Vec::from_iter((0..random.usize(150..300)).map(|_| random.u8(1..)))));
        let (mut table, mut data) = ([*b"PAK1", 3u32.to_le_bytes()].concat(), Vec::new());
        for (number, member) in members.iter().enumerate() {
            let start = 8 + 3 * (8 + name_size) + data.len();
            let mut name = format!("scene{number}.bin").into_bytes();
            name.resize(name_size, 0);
            let fields = [name, (start as u32).to_le_bytes().into(), (member.len() as u32).to_le_bytes().into()];
            table.extend(order.iter().flat_map(|field| &fields[*field]));
            data.extend(member);
            data.resize(data.len().next_multiple_of(16), 0);
        }
        let bytes = [table, data].concat();
        let proposal =
            propose::layouts(&Call::new(FOREGROUND), &bytes, bytes.len() as u64, &[], &[]).unwrap().remove(0);
        let disc = disc_of(bytes, &proposal.yaml);
        for (number, member) in members.iter().enumerate() {
            let found = disc.find(&format!("FILE/scene{number}.bin")).expect(&proposal.yaml);
            assert_eq!(found.content.bytes().unwrap()[..], member[..], "{}", proposal.yaml);
        }
    }
}
