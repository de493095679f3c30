import { Oven as Stove, Tray } from "./oven";

type Built<T> = T extends new () => infer R ? R : never;
declare function make<T>(maker: T): Built<T>;

export function bake() {
  const größe = "🍞"; make(Stove).heat(größe);
}

export function stack() {
  return new Tray();
}
