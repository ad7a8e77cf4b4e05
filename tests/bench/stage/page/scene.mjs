// What every contender renders.

export const RATE = 48_000;
/** The sources move this often: eight blocks, or 21 ms. */
export const STEP_FRAMES = 1024;

/** Azimuth and elevation in degrees, and metres. Source 0 is on the left for one second, then on the right. */
export function place(source, step) {
  const seconds = (step * STEP_FRAMES) / RATE;
  return [22.5 * source + 180 * seconds, 25 * Math.sin(seconds + source), 1.5 + 0.5 * Math.sin(2 * seconds + source)];
}

/** The same place in Web Audio's axes: right, up and back. */
export function point(source, step) {
  const [azimuth, elevation, metres] = place(source, step);
  const [around, up] = [azimuth, elevation].map((degrees) => (degrees * Math.PI) / 180);
  return [-Math.sin(around) * Math.cos(up), Math.sin(up), -Math.cos(around) * Math.cos(up)].map(
    (axis) => axis * metres,
  );
}
