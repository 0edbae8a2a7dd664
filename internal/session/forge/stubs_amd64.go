package forge

const stubSize = 9 // bytes: a 7-byte load and a 2-byte jump
