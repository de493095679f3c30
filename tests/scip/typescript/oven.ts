export class Oven {
  heat(what: string) {}
}

export class Tray {
  heat(what: string) {}
}
