/** The operator's whole page. The stage, cues, warnings, chat and recorder are always in view. */

import { operates } from "../client/operator";
import { noticeFor } from "../page/wording";
import type { Stage } from "../scene/stage";
import { Audience } from "./panels/audience";
import { Cast } from "./panels/cast";
import { Chat } from "./panels/chat";
import { Cues } from "./panels/cues";
import { Games } from "./panels/games";
import { Header } from "./panels/header";
import { Log } from "./panels/log";
import { Outcomes, Warnings } from "./panels/messages";
import { PropTable } from "./panels/prop-table";
import { Sources } from "./panels/sources";
import { System } from "./panels/system";
import { Takes } from "./panels/takes";
import { Picture } from "./picture";
import type { Room } from "./room";
import { Gate, monitorAddress } from "./widgets/gate";
import { Tabs } from "./widgets/tabs";

export function Desk({ room, stage }: { room: Room; stage: Stage }) {
  const status = room.connection.value;
  const report = room.report.value;
  if (status.state === "live" && !operates(status)) {
    const detail = `You have joined as a ${status.welcome.role}. Ask for an operator's invitation.`;
    return (
      <Gate title="The control room is for operators" detail={detail}>
        {status.welcome.role === "performer" && (
          <a href={monitorAddress()}>Open the actors' monitor</a>
        )}
      </Gate>
    );
  }
  if (!report) {
    const notice = status.state === "live" ? null : noticeFor(status, 0);
    return <Gate {...(notice ?? { title: "Connecting…", detail: "" })} />;
  }

  const props = { room, report };
  const tabs = {
    Cast: () => [
      <Cast {...props} palette={stage.palette} />,
      <Sources {...props} />,
      <PropTable {...props} />,
    ],
    Takes: () => <Takes {...props} />,
    Games: () => <Games {...props} />,
    Audience: () => <Audience {...props} />,
    System: () => <System {...props} />,
  };
  return (
    <div class="desk" data-stale={status.state !== "live" || room.late.value}>
      <Header {...props} />
      <section class="stage" aria-label="Live stage">
        <Picture client={room.client} stage={stage} />
        <Warnings room={room} />
      </section>
      <Cues {...props} />
      <Tabs tabs={tabs} />
      <Log room={room} />
      <Chat {...props} />
      <Outcomes room={room} />
    </div>
  );
}
