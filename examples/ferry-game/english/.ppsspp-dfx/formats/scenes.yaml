files: DATA.AFS/0/*.bin
encoding: cp932
speakers: {0: Narrator, 1: Mina, 2: Captain, 3: Cat}
bytecode:
  magic: SCN0
  header: [4, {offset: u32}]
  ops:
    0: []
    1: [{speaker: u8}, text]
    2: [{repeat: u8, each: [text, {jump: u16}]}]
    3: [{jump: u16}]
    4: [u8]
    5: [u8, {jump: i16, from: next}]
    6-7: [u8]
    8: [u32]
