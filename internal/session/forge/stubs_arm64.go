package forge

const stubSize = 16 // bytes: four instructions
