using System;
using System.Globalization;
using System.Text;

namespace Mocap.Checks;

/// <summary>What the Python tests run. A command reads JSON from stdin and writes JSON to stdout.</summary>
static class Program
{
    static void Main(string[] arguments)
    {
        Console.InputEncoding = Console.OutputEncoding = new UTF8Encoding(false);
        // Everything runs in a locale that breaks careless number formatting.
        var locale = (CultureInfo)CultureInfo.InvariantCulture.Clone();
        locale.NumberFormat.NumberDecimalSeparator = ",";
        locale.NumberFormat.NumberGroupSeparator = ".";
        locale.NumberFormat.NegativeSign = "\u2212";
        CultureInfo.DefaultThreadCurrentCulture = locale;

        Json given = Json.Parse(arguments.Length > 1 ? arguments[1] : Console.In.ReadToEnd());
        Console.WriteLine(arguments[0] switch
        {
            "checks" => Check.RunAll(),
            "decode" => Commands.Decode(given),
            "send" => Commands.Send(given),
            "rewrite-json" => Commands.RewriteJson(given),
            "retarget" => Commands.Retarget(given),
            "xr" => Commands.Xr(given),
            "golden" => WorldCommands.Golden(given),
            "fingers" => WorldCommands.Fingers(given),
            "speak" => WorldCommands.Speak(given),
            "hear" => WorldCommands.Hear(given),
            "race" => WorldCommands.Race(given),
            "join" => LivePlayer.Run(given),
            "enter" => LiveGuest.Run(given),
            _ => throw new ArgumentException($"no command {arguments[0]}"),
        });
    }
}
