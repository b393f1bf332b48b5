use super::colours::{self, CLEAR, WHITE};
use super::face::Face;
use super::lettering::{Align, Label};
use super::*;
use fastrand::Rng;

const RED: Rgba = [255, 0, 0, 255];

fn open(bytes: &[u8], layout: &Layout) -> Canvas {
    let header = Header::read(Kind::of(bytes).unwrap(), bytes).map_err(|why| why.error(Kind::Raw)).unwrap();
    Canvas::of_file(header, layout, bytes.into()).unwrap()
}

fn noise(random: &mut Rng, size: usize) -> Vec<u8> {
    (0..size).map(|_| random.u8(..)).collect()
}

fn halves(numbers: &[u32]) -> Vec<u8> {
    numbers.iter().flat_map(|number| (*number as u16).to_le_bytes()).collect()
}

fn words(numbers: &[usize]) -> Vec<u8> {
    numbers.iter().flat_map(|number| (*number as u32).to_le_bytes()).collect()
}

/// An image or a palette. `parts` are the levels of its first frame, and then of the next.
fn gim_block(kind: u32, [format, swizzled, width, height]: [u32; 4], levels: usize, parts: &[Vec<u8>]) -> Vec<u8> {
    let start = 0x30 + (4 * parts.len()).next_multiple_of(16);
    let offsets: Vec<_> = (0..parts.len()).map(|index| start + parts[..index].concat().len()).collect();
    let counts = [1, levels as u32, 3, (parts.len() / levels) as u32];
    let sizes = words(&[0, 0x30, start, start + parts.concat().len(), 0]);
    let mut body =
        [halves(&[0x30, 0, format, swizzled, width, height, 0, 16, 8, 2]), sizes, halves(&counts), words(&offsets)]
            .concat();
    body.resize(start, 0);
    body.extend(parts.concat());
    [halves(&[kind, 0]), words(&[16 + body.len(), 16 + body.len(), 16]), body].concat()
}

fn gim(blocks: &[Vec<u8>]) -> Vec<u8> {
    let around =
        |kind: u32, inside: Vec<u8>| [halves(&[kind, 0]), words(&[16 + inside.len(), 16, 16]), inside].concat();
    [b"MIG.00.1PSP\0\0\0\0\0".to_vec(), around(2, around(3, blocks.concat()))].concat()
}

fn tim2(random: &mut Rng, (kind, bits): (u32, usize), palette_type: u32) -> Vec<u8> {
    let colours = if kind >= 4 { 1 << bits } else { 0 };
    let (pixels, palette) =
        (noise(random, 32 * 8 * bits / 8), noise(random, colours * (palette_type as usize % 4 + 1)));
    let sizes = words(&[48 + pixels.len() + palette.len(), palette.len(), pixels.len()]);
    let header = [sizes, halves(&[48, colours as u32, 0x100, palette_type | kind << 8, 32, 8]), vec![0; 24]].concat();
    [b"TIM2\x04\0\x01\0\0\0\0\0\0\0\0\0".to_vec(), header, pixels, palette, b"trailer".into()].concat()
}

fn bmp(bits: usize, (width, height): (usize, i32), palette: &[u8], rows: &[u8]) -> Vec<u8> {
    let header =
        words(&[0, 0, 54 + palette.len(), 40, width, height as u32 as usize, 1 | bits << 16, 0, 0, 0, 0, 0, 0]);
    [b"BM", &header[..], palette, rows].concat()
}

fn png_of(colour: png::ColorType, depth: png::BitDepth, palette: &[u8], rows: &[u8]) -> Vec<u8> {
    let mut file = Vec::new();
    let mut encoder = png::Encoder::new(&mut file, 2, 1);
    encoder.set_color(colour);
    encoder.set_depth(depth);
    if !palette.is_empty() {
        encoder.set_palette(palette);
        encoder.set_trns(&[0][..]);
    }
    encoder.write_header().unwrap().write_image_data(rows).unwrap();
    file
}

fn files(random: &mut Rng) -> Vec<Vec<u8>> {
    let mut all = Vec::new();
    for (format, swizzled) in (0..8).flat_map(|format| [(format, 0), (format, 1)]) {
        let bits = Format::from_ge(format).unwrap().bits() as usize;
        let mut pixels = noise(random, (21 * bits).div_ceil(8).next_multiple_of(16) * 16);
        // Wide indices must stay inside the palette.
        pixels
            .iter_mut()
            .enumerate()
            .filter(|(at, _)| format >= 6 && at % (bits / 8) > 0)
            .for_each(|(_, byte)| *byte = 0);
        let palette = gim_block(5, [format % 4, 0, 1 << bits.min(8), 1], 1, &[noise(random, 1024)]);
        all.push(gim(&[gim_block(4, [format, swizzled, 21, 10], 1, &[pixels]), palette]));
    }
    for (kind, palette_type) in [(1, 16), (2, 24), (3, 32), (4, 4), (5, 8)].into_iter().zip([0, 0, 0, 0x81, 3]) {
        all.push(tim2(random, kind, palette_type));
    }
    for bits in [1, 4, 8, 16, 24, 32] {
        let palette = noise(random, if bits <= 8 { 4 << bits } else { 0 });
        all.push(bmp(bits, (5, 6), &palette, &noise(random, (5 * bits).div_ceil(32) * 4 * 6)));
    }
    all
}

#[test]
fn painting_changes_the_pixels_that_differ_and_no_other_bit() {
    let mut random = Rng::with_seed(1);
    for file in files(&mut random) {
        let layout = Layout { swizzled: (file[0] == b'T').then_some(random.bool()), ..Layout::default() };
        let mut canvas = open(&file, &layout);
        let (mut picture, stored) = (canvas.picture(), canvas.bytes().unwrap());
        assert!(file.starts_with(&stored));
        assert_eq!(canvas.paint(&picture, true).unwrap(), Report::default());
        assert_eq!(canvas.bytes().unwrap(), stored);
        let last = picture.pixels.len() - 1;
        picture.pixels[last] = *picture.pixels.iter().find(|it| it[3] > 0 && **it != picture.pixels[last]).unwrap();
        assert_eq!(canvas.paint(&picture, false).unwrap(), Report { changed: 1, ..Report::default() });
        let painted = canvas.bytes().unwrap();
        assert_eq!(open(&painted, &layout).picture(), picture);
        assert!((1..=4).contains(&painted.iter().zip(&stored).filter(|(new, old)| new != old).count()));
    }
}

#[test]
fn a_damaged_file_is_refused_or_read_and_never_panics() {
    let mut random = Rng::with_seed(2);
    let all = files(&mut random);
    let mut refused = 0;
    for _ in 0..1500 {
        let mut file = all[random.usize(..all.len())].clone();
        let (kind, at) = (Kind::of(&file).unwrap(), random.usize(2..file.len().min(140)));
        file[at] = [0, 1, 0x7F, 0xFF][random.usize(..4)];
        file.truncate(if random.u8(..8) == 0 { random.usize(..file.len()) } else { file.len() });
        match Header::read(kind, &file).ok().and_then(|header| Canvas::of_file(header, &Layout::default(), file).ok()) {
            Some(mut canvas) => {
                _ = canvas.paint(&Picture::filled(canvas.stored.size().0, canvas.stored.size().1, RED), true)
            }
            None => refused += 1,
        }
    }
    assert!((150..1350).contains(&refused), "{refused}");
}

#[test]
fn a_colour_that_the_palette_lacks_is_reported_and_a_new_palette_has_it() {
    let palette =
        gim_block(5, [3, 0, 16, 1], 1, &[[[0, 0, 0, 255], [200, 0, 0, 255], [200, 0, 0, 255]].concat().repeat(6)]);
    let file = gim(&[gim_block(4, [4, 0, 2, 1], 1, &[vec![0x20; 16]]), palette]);
    let wanted = Picture { width: 2, height: 1, pixels: vec![RED, [200, 0, 0, 255]] };
    let mut kept = open(&file, &Layout::default());
    assert_eq!(
        kept.paint(&wanted, false).unwrap(),
        Report { changed: 1, inexact: 1, worst_error: 55, total_error: 55 }
    );
    // The second pixel keeps its index, although an earlier entry has its colour.
    assert_eq!(kept.bytes().unwrap()[0x80], 0x21);
    let mut renewed = open(&file, &Layout::default());
    assert_eq!(renewed.paint(&wanted, true).unwrap().inexact, 0);
    assert_eq!(open(&renewed.bytes().unwrap(), &Layout::default()).picture(), wanted);

    let gradient: Vec<_> = (0..=255).map(|level| [level, level, 0, 255]).chain([CLEAR]).collect();
    let chosen = colours::palette_for(&gradient, 16);
    let mut nearest = colours::Nearest::among(&chosen);
    assert!(chosen.contains(&CLEAR) && gradient.iter().all(|it| colours::error(chosen[nearest.index(*it)], *it) <= 16));
}

#[test]
fn each_frame_is_a_picture_and_its_mipmap_follows_it() {
    let file = gim(&[gim_block(4, [3, 0, 4, 2], 2, &[vec![255; 32], vec![255; 16], vec![255; 32], vec![255; 16]])]);
    let mut second = open(&file, &Layout { index: 1, ..Layout::default() });
    second.paint(&Picture::from_fn(4, 2, |x, _| if x < 2 { RED } else { WHITE }), false).unwrap();
    let painted = second.bytes().unwrap();
    assert_eq!((second.count, &painted[..file.len() - 48]), (2, &file[..file.len() - 48]));
    assert_eq!(painted[file.len() - 16..][..8], [RED, WHITE].concat());
}

#[test]
fn only_the_dxt_blocks_that_changed_are_compressed_again() {
    for (format, size) in [(8, 8), (9, 16), (10, 16)] {
        let file = gim(&[gim_block(4, [format, 0, 8, 4], 1, &[noise(&mut Rng::with_seed(3), 2 * size)])]);
        let mut canvas = open(&file, &Layout::default());
        let mut wanted = canvas.picture();
        wanted.draw(&Picture::from_fn(4, 4, |x, _| if x == 0 { CLEAR } else { RED }), (4, 0), |new, _| new);
        assert!(canvas.paint(&wanted, false).unwrap().worst_error <= 24);
        assert_eq!(canvas.bytes().unwrap()[..file.len() - size], file[..file.len() - size]);
    }
}

#[test]
fn a_bmp_has_its_last_row_first_and_a_fourth_byte_of_zero_is_no_alpha() {
    let mut canvas = open(&bmp(32, (1, 2), &[], &[0, 0, 255, 0, 255, 0, 0, 0]), &Layout::default());
    assert_eq!(canvas.picture().pixels, [[0, 0, 255, 255], RED]);
    canvas.paint(&Picture::filled(1, 2, WHITE), false).unwrap();
    assert!(canvas.bytes().unwrap().ends_with(&[255, 255, 255, 0]));
    assert_eq!(
        open(&bmp(24, (1, -2), &[], &[0, 0, 255, 9, 255, 0, 0, 9]), &Layout::default()).picture().pixels[0],
        RED
    );
}

#[test]
fn a_png_of_any_kind_is_read_and_a_games_own_keeps_its_kind() {
    use png::{BitDepth::*, ColorType::*};
    let grey = [17, 17, 17, 255];
    for (kind, depth, palette, rows, pixels) in [
        (Indexed, One, &[1, 2, 3, 255, 0, 0][..], &[0x40][..], [[1, 2, 3, 0], RED]),
        (Grayscale, Four, &[], &[0x1F], [grey, WHITE]),
        (Grayscale, Sixteen, &[], &[17, 17, 255, 255], [grey, WHITE]),
        (GrayscaleAlpha, Eight, &[], &[17, 255, 255, 9], [grey, [255, 255, 255, 9]]),
        (Rgb, Eight, &[], &[255, 0, 0, 17, 17, 17], [RED, grey]),
        (Rgba, Sixteen, &[], &[[255; 8], [17; 8]].concat(), [WHITE, [17; 4]]),
    ] {
        let file = png_of(kind, depth, palette, rows);
        assert_eq!(Picture::from_png("t", &file).unwrap().0.pixels, pixels);
        let (mut canvas, wanted) = (open(&file, &Layout::default()), Picture::filled(2, 1, pixels[1]));
        canvas.paint(&wanted, false).unwrap();
        let painted = canvas.bytes().unwrap();
        assert_eq!(Picture::from_png("t", &painted).unwrap().0, wanted);
        assert_eq!(painted[24..26] == file[24..26], depth != Sixteen && kind != GrayscaleAlpha);
    }
    assert!(
        Picture::from_png("a.png", b"\xFF\xD8\xFF\xE0 a JPEG")
            .unwrap_err()
            .cause
            .contains("a.png cannot be read as a PNG")
    );
}

#[test]
fn the_built_in_faces_have_every_letter_of_latin_1_and_extended_a() {
    for (name, _) in face::BUILT_IN {
        let face = Face::built_in(name).unwrap();
        for (size, is_one_bit) in [(8, true), (12, true), (16, false)] {
            let pen = face.pen(size, is_one_bit).unwrap();
            for letter in ('!'..='\u{17F}').filter(|it| it.is_alphanumeric()) {
                let shape = pen.shape(letter).unwrap();
                assert!(
                    shape.width > 0 && (!is_one_bit || shape.ink.iter().all(|ink| ink % 255 == 0)),
                    "{name} {size} {letter}"
                );
            }
        }
    }
}

#[test]
fn a_bdf_glyph_lies_where_its_box_says_and_goes_by_its_character() {
    let source = "STARTFONT 2.1\r\nCHARSET_REGISTRY \"KSC5601.1987\"\r\nSTARTCHAR a\r\nENCODING 12321\r\nDWIDTH 4 0\r\n\
                  BBX 3 3 1 -1\r\nBITMAP\r\n00\r\nA0\r\n40\r\nENDCHAR\r\n";
    let face = Face::read("t.bdf", source.into()).unwrap();
    let shape = face.pen(1, true).unwrap().shape('가').unwrap();
    assert_eq!((shape.left, shape.top, shape.advance, shape.ink), (1, 1, 4, vec![255, 0, 255, 0, 255, 0]));
    assert!(Face::read("t.bdf", source.replace("A0", "Z").into()).err().unwrap().cause.contains("line 7"));
}

#[test]
fn a_label_stays_in_its_rectangle_and_is_aligned_and_outlined() {
    let (face, blue) = (Face::built_in("sans").unwrap(), [0, 0, 255, 255]);
    let (fill, outline) = (Some("#0000FF".into()), Some("#FF0000".into()));
    let label =
        Label { x: 10, y: 5, width: Some(80), height: Some(20), fill, outline, text: "Hi".into(), ..Label::default() };
    for (align, edge) in [(Align::Left, 10), (Align::Right, 89)] {
        let mut picture = Picture::filled(100, 30, CLEAR);
        Label { align: Some(align), smooth: Some(false), ..label.clone() }.draw(&mut picture, &face).unwrap();
        let inside = picture.part((10, 5), 80, 20).pixels;
        assert_eq!(picture.pixels.iter().filter(|pixel| **pixel != CLEAR).count(), inside.len());
        assert!(inside.contains(&WHITE) && inside.iter().all(|pixel| [blue, RED, WHITE].contains(pixel)));
        assert!((5..25).any(|y| picture.at(edge, y) == RED) && (5..25).all(|y| picture.at(99 - edge, y) == blue));
    }
    let error = Label { size: Some(40), ..label }.draw(&mut Picture::filled(100, 30, CLEAR), &face).unwrap_err();
    assert!(error.cause.contains("at size 40, and has 80 by 20"), "{error}");
}

#[test]
fn a_pcx_is_read_from_its_planes_and_packed_again() {
    let pcx = |bits: u8, planes: u8, rest: &[u8]| {
        let mut header =
            [&[10, 5, 1, bits][..], &halves(&[0, 0, 1, 0, 0, 0]), &Vec::from_iter(0..48), &[0, planes, 2]].concat();
        header.resize(128, 0);
        [&header[..], rest].concat()
    };
    let large = [&[0xC2, 1, 12][..], &Vec::from_iter((0..768).map(|it| it as u8))].concat();
    for (file, pixels) in [
        (pcx(8, 1, &large), [[3, 4, 5, 255]; 2]),
        (pcx(1, 4, &[0x80, 0, 0x40, 0, 0xC1, 0xC0, 0xC3, 0]), [[15, 16, 17, 255], [18, 19, 20, 255]]),
        (pcx(8, 3, &[1, 2, 3, 4, 0xC1, 0xFF, 6]), [[1, 3, 255, 255], [2, 4, 6, 255]]),
    ] {
        let mut canvas = open(&file, &Layout::default());
        assert_eq!((canvas.picture().pixels, canvas.bytes().unwrap()), (pixels.into(), file.clone()));
        let wanted = Picture { width: 2, height: 1, pixels: vec![pixels[1], [9, 10, 11, 255]] };
        canvas.paint(&wanted, false).unwrap();
        assert_eq!(open(&canvas.bytes().unwrap(), &Layout::default()).picture(), wanted);
        assert!((0..file.len()).all(|size| Header::read(Kind::Pcx, &file[..size]).is_err()));
    }
}
