<?xml version="1.0" encoding="UTF-8"?>
<component type="desktop-application">
  <id>app.deskhand.Deskhand</id>
  <name>Deskhand</name>
  <summary>A private assistant for your calendar, tasks, mail and alarms</summary>
  <metadata_license>MIT</metadata_license>
  <project_license>MIT</project_license>
  <description>
    <p>
      Deskhand takes requests in plain words and carries them out with a small language model
      that runs on your own computer. The model is downloaded on first use, or brought by hand.
    </p>
    <ul>
      <li>A calendar, contacts, drafts, alarms and timers that work offline</li>
      <li>CalDAV and mail accounts, which change only after you approve</li>
      <li>Undo, and a log of what was changed</li>
    </ul>
  </description>
  <launchable type="desktop-id">app.deskhand.Deskhand.desktop</launchable>
  <provides>
    <binary>deskhand</binary>
    <mediatype>text/calendar</mediatype>
    <mediatype>text/vcard</mediatype>
  </provides>
  <content_rating type="oars-1.1"/>
</component>
