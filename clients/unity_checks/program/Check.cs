using System;
using System.Linq;
using System.Reflection;
using System.Runtime.CompilerServices;

namespace Mocap.Checks;

/// <summary>Marks a test. pytest reports each one by name.</summary>
[AttributeUsage(AttributeTargets.Method)]
sealed class Check : Attribute
{
    /// <returns>Each check's failure, or null.</returns>
    public static Json RunAll() => Json.Object((
        from type in typeof(Check).Assembly.GetTypes()
        from method in type.GetMethods(BindingFlags.Static | BindingFlags.NonPublic)
        where method.IsDefined(typeof(Check))
        select ($"{type.Name}.{method.Name}", Failure(method))).ToArray());

    public static void That(bool holds, [CallerArgumentExpression("holds")] string claim = "")
    {
        if (!holds) throw new Exception($"not true: {claim}");
    }

    public static void Equal<T>(T actual, T expected)
    {
        if (!Equals(actual, expected)) throw new Exception($"got {actual}, expected {expected}");
    }

    public static void Near(double actual, double expected, double tolerance)
    {
        if (!(Math.Abs(actual - expected) <= tolerance))
            throw new Exception($"got {actual}, expected {expected} ± {tolerance}");
    }

    public static T Throws<T>(Action action) where T : Exception
    {
        try
        {
            action();
        }
        catch (T error)
        {
            return error;
        }
        throw new Exception($"no {typeof(T).Name}");
    }

    static Json Failure(MethodInfo method)
    {
        try
        {
            method.Invoke(null, null);
            return Json.Null;
        }
        catch (TargetInvocationException error)
        {
            return error.InnerException.ToString();
        }
    }
}
