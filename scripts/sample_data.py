"""An invented week, for screenshots. It is Tuesday 9 March 2027, 10:20, in Lisbon."""

from datetime import datetime, timedelta
from email.message import EmailMessage
from email.utils import format_datetime
from zoneinfo import ZoneInfo

from deskhand_tools.core.activity import Origin
from deskhand_tools.transfer.importing import import_files

ZONE = ZoneInfo("Europe/Lisbon")
NOW = datetime(2027, 3, 9, 10, 20)
BY_HAND = Origin("window")

# Title, day of March, start, minutes, place. An event with no start lasts all day.
CALENDARS = {
    "Work": [
        ("Roadmap review", 8, "10:30", 90, "Room Tejo"),
        ("Interview: backend role", 8, "15:00", 60, ""),
        ("Design critique", 9, "10:00", 60, "Studio"),
        ("Budget with Ines", 9, "14:00", 60, "Room Douro"),
        ("Vendor call", 9, "14:30", 45, ""),
        ("Write the launch post", 10, "10:00", 120, ""),
        ("One to one with Tomas", 10, "16:00", 30, ""),
        ("Customer workshop", 11, "13:30", 180, "Harbour office"),
        ("Release day", 12, "", 0, ""),
        ("Retrospective", 12, "11:00", 60, "Studio"),
        ("Quarter planning", 17, "09:30", 240, ""),
        ("Conference", 23, "", 0, "Porto"),
        ("Board update", 2, "11:00", 60, ""),
    ],
    "Personal": [
        ("Lunch with Noor", 9, "12:30", 60, "Cantina Verde"),
        ("Climbing", 9, "18:30", 90, "The Wall"),
        ("Optician", 10, "13:00", 45, ""),
        ("Farmers' market", 13, "10:00", 90, ""),
        ("Mum's birthday", 14, "", 0, ""),
        ("Piano lesson", 18, "17:00", 60, ""),
    ],
}
PEOPLE = {
    "Ines Carvalho": "ines@harbour.example",
    "Noor Haddad": "noor@example.org",
    "Tomas Lindqvist": "tomas@harbour.example",
    "Tomas Okafor": "t.okafor@example.net",
    "Yuki Mori": "yuki@example.com",
}
MAIL = [
    (
        "Ines Carvalho",
        "Numbers for this afternoon",
        "The travel line is 8% over. Can we start there?",
    ),
    ("Noor Haddad", "Lunch today", "I have booked a table by the window. See you at half past!"),
    ("Tomas Lindqvist", "Workshop agenda", "Here is a first pass. Tell me what you would cut."),
    ("Yuki Mori", "Photos from the weekend", "They came out better than I feared."),
]
NOTE = "Start with the travel line."
CALLS = [
    ("set_alarm", {"when": "weekdays at 7:10am", "label": "Get up"}),
    ("set_timer", {"length": "18 minutes", "label": "Bread"}),
    ("set_reminder", {"text": "Collect the parcel", "when": "today at 5:15pm"}),
    ("add_task", {"title": "Send the signed lease", "when": "yesterday", "priority": "high"}),
    ("add_task", {"title": "Book the venue", "when": "today 4pm", "remind": "0", "list": "Work"}),
    ("add_task", {"title": "Water the plants", "when": "every Tuesday", "list": "Home"}),
    ("add_task", {"title": "Review the budget", "when": "today", "list": "Work", "notes": NOTE}),
    ("add_task", {"title": "Expenses", "when": "Friday", "list": "Work", "priority": "medium"}),
    ("add_task", {"title": "Buy a present for Mum", "when": "Saturday"}),
    ("add_task", {"title": "Fix the bike light", "list": "Home"}),
    ("draft_email", {"to": "Yuki Mori", "subject": "Thank you", "body": "They are lovely."}),
]


def fill(services, folder):
    files = {f"{name}.ics": _calendar(name, events) for name, events in CALENDARS.items()}
    files["People.vcf"] = "".join(map(_card, PEOPLE))
    files |= {f"{number}.eml": _mail(number, *mail) for number, mail in enumerate(MAIL)}
    for name, content in files.items():
        (folder / name).write_text(content, encoding="utf-8")
    for suffix in (".ics", ".vcf", ".eml"):
        import_files(services.toolbox, sorted(folder.glob(f"*{suffix}")), BY_HAND)
    for tool, arguments in CALLS:
        services.toolbox.call(tool, arguments, BY_HAND)


def _calendar(name, events):
    lines = ["BEGIN:VCALENDAR", "VERSION:2.0", f"X-WR-CALNAME:{name}"]
    series = [("Stand-up", 1, "09:15", 30, "")] if name == "Work" else []
    for number, event in enumerate(series + events):
        title, day, start, minutes, place = event
        lines += ["BEGIN:VEVENT", f"UID:{name}-{number}", f"SUMMARY:{title}", f"LOCATION:{place}"]
        if start:
            clock = start.replace(":", "")
            lines += [f"DTSTART;TZID={ZONE}:202703{day:02}T{clock}00", f"DURATION:PT{minutes}M"]
        else:
            lines.append(f"DTSTART;VALUE=DATE:202703{day:02}")
        if event in series:
            lines.append("RRULE:FREQ=WEEKLY;BYDAY=MO,TU,WE,TH,FR")
        lines.append("END:VEVENT")
    return "\n".join([*lines, "END:VCALENDAR\n"])


def _card(name):
    born = "BDAY:1991-03-11\n" if name == "Yuki Mori" else ""
    return f"BEGIN:VCARD\nVERSION:3.0\nFN:{name}\nEMAIL:{PEOPLE[name]}\n{born}END:VCARD\n"


def _mail(number, sender, subject, body):
    message = EmailMessage()
    message["From"], message["To"] = f"{sender} <{PEOPLE[sender]}>", "me@harbour.example"
    message["Subject"], message["Message-ID"] = subject, f"<{number}@example.org>"
    message["Date"] = format_datetime(NOW.replace(tzinfo=ZONE) - timedelta(hours=1 + 9 * number))
    message["Status"] = "RO" if number % 2 else "O"
    message.set_content(f"Hello,\n\n{body}\n\n{sender.split()[0]}\n")
    return message.as_string()
