import type { Report } from "../../client/reports";
import type { Room } from "../room";

export interface PanelProps {
  room: Room;
  report: Report;
}
