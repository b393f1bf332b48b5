# Whole jobs, one for each target. Each is graded by playing what was built. README.md explains the format.
ppsspp:
  id: ferry
  task: >-
    Translate the PSP game ferry.iso into English: all its text, and its pictures that hold text.
    Build the translated disc, with a patch for players.
  game: ferry.iso
  start: [[session, {action: start, iso_path: GAME, paused: true}], [wait_frames, {frames: 30}]]
  press: [[press_button, {button: KEY}], [wait_frames, {frames: 3}]]
  look: screenshot
  routes: # Between them they show every line of the story.
    - [[cross, 18]]
    - [[cross, 5], [down, 1], [cross, 10], [down, 1], [cross, 8]]
    - [[cross, 11], [down, 2], [cross, 2]]
  width: 480
  title: [112, 40, 256, 32]
  text: [[24, 168, 432, 16], [24, 196, 432, 60], [40, 40, 424, 16], [40, 64, 424, 16], [40, 88, 424, 16]]
  wrong:
    - {fails: ships, skips: ['"build"']}
    - {fails: title, skips: ['"letter"']}
    - {fails: translated, replaces: [['"Lantern"', '"ランプ"']]}
    - {fails: translated, skips: [font]} # The game draws ？ for a letter that it lacks.
    - fails: fits
      replaces: [['width: 432', 'width: 999'], ['Right then, cast off!', 'Right then, cast off, and may the wind be kind to all who sail with us tonight!']]
    - {fails: follows, replaces: [['Miaow, miaow!', 'Miaow.']]}
    - {fails: follows, replaces: [['{jump: i16, from: next}', i16]]} # The jump stays where it was.

dosbox:
  id: cellar
  task: >-
    Translate the DOS game in the folder cellar into English: all its text.
    Build the translated game, with patches for players.
  game: cellar
  start: [[session, {action: start, program: GAME}], [wait_frames, {frames: 30}]]
  press: [[key_tap, {key: KEY}], [wait_frames, {frames: 15}]]
  look: capture_frame
  routes: [[[enter, 5]]]
  width: 320
  text: [[16, 140, 288, 54]]
  wrong:
    - {fails: ships, skips: ['"build"']}
    - {fails: translated, skips: [font]} # The game draws nothing for a letter that it lacks.
    - {fails: fits, replaces: [['width: 288', 'width: 999']]}
    - {fails: follows, replaces: [['Wind and rain beat outside the door.', 'Day breaks, and here the story ends.']]}
