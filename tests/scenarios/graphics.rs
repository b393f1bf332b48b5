use crate::support::emulator::*;
use crate::support::*;

fn with_chart() -> Server {
    let game = playing();
    game.press("triangle");
    game.wait(8);
    game
}

#[test]
fn a_screenshot_is_an_image_and_a_file_and_does_not_advance_the_game() {
    let game = playing();
    let (place, ram) = (game.call("get_pc", json!({})), game.ram_checksum());
    let result = game.begin("screenshot", json!({"source": "output"})).message()["result"].take();
    has(&result["content"][1], json!({"type": "image", "mimeType": "image/png"}));
    has(&result["structuredContent"], json!({"width": 480, "height": 272, "empty": false, "frame": 20}));
    let (_, screen) = pixels(&result["structuredContent"]["file_path"]);
    assert_eq!(screen[(60 * 480 + 370) * 4..][..4], [0xFF, 0xD0, 0x60, 0xFF], "the lamp");
    has(&game.call("get_pc", json!({})), json!({"pc": place["pc"], "frame": 20}));
    assert_eq!(game.ram_checksum(), ram);
    // The page turns in the first frame, and its buffer is shown at the next vblank.
    game.press("cross");
    assert!(game.screen() == screen);
    game.wait(1);
    assert!(game.screen() != screen);
}

#[test]
fn a_swizzled_paletted_texture_decodes_to_what_is_on_screen() {
    let game = with_chart();
    let dumped = game.call("dump_texture", json!({"index": 0}));
    has(
        &dumped["textures"][0],
        json!({"width": 64, "height": 64, "pixel_format": "index8", "swizzled": true, "draws": 1}),
    );
    has(&dumped["textures"][1], json!({"width": 256, "height": 512, "pixel_format": "index4", "swizzled": false}));
    let on_screen: Vec<u8> =
        game.screen().chunks(480 * 4).skip(80).take(64).flat_map(|row| row[120 * 4..184 * 4].to_vec()).collect();
    assert!(pixels(&dumped["file_path"]) == (64, on_screen.clone()));
    let from_disc = json!({"file": "CHART.BIN", "address": "0x400", "palette": "0x0", "format": "index8", "width": 64, "height": 64, "swizzled": true});
    assert!(pixels(&game.call("view_image", from_disc)["file_path"]).1 == on_screen);
    has(
        &game.call(
            "view_image",
            json!({"address": "font+0x440", "format": "index1", "width": 8, "height": 8, "tiles": 20, "zoom": 2}),
        ),
        json!({"width": 288, "height": 36, "bytes_read": 160}),
    );

    let palette = game.call("dump_clut", json!({}));
    assert!(
        text(&palette["colours"]).starts_with("00000000 11111111 22222222")
            && hex(&palette["address"]) == symbol("font")
    );
    game.refuses("dump_texture", json!({"level": 1}), "CAPTURE_EMPTY");
}

#[test]
fn a_frame_can_be_recorded_and_measured() {
    let game = with_chart();
    assert!(std::fs::read(text(&game.call("gpu_record", json!({}))["file_path"])).unwrap().starts_with(b"PPSSPPGE"));
    assert!(!game.call("gpu_stats", json!({}))["info"].as_object().unwrap().is_empty());
    assert!(game.is_paused());
}

#[test]
fn the_stale_vram_of_a_hardware_renderer_is_never_returned() {
    let mut emulator = Emulator::launch(real_ppsspp(), !is_windowed());
    if !is_windowed() {
        // The tag that a hardware renderer puts on its frame buffers.
        emulator.ask(json!({"event": "memory.info.set", "address": 0x0400_0000, "size": 0x11_0000, "type": "alloc", "tag": "FB_04000000_04000000_480x272_8888"}));
    }
    let game = attached(emulator.port, &[]);
    game.wait(20);
    if real_ppsspp().is_some() {
        has(&game.call("screenshot", json!({})), json!({"empty": false}));
    } else {
        // The stand-in has no call that fetches a picture.
        mentions(game.refuses("screenshot", json!({}), "HARDWARE_RENDERER"), "Software rendering");
    }
    has(&game.call("dump_texture", json!({}))["textures"][0], json!({"pixel_format": "index4"}));
}
